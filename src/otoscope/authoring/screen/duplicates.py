"""Items that repeat an earlier one, exactly or nearly, or contradict it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from rapidfuzz import fuzz

from otoscope.authoring.screen.likeness import alike
from otoscope.authoring.screen.wording import content, respelt, tokens
from otoscope.core.item import Item
from otoscope.core.request import Reply
from otoscope.core.target import Choice, Form
from otoscope.core.video import Media
from otoscope.media.shared_sound import peaks_of
from otoscope.scoring.scorers import score_reply
from otoscope.storage.files import from_json

KINDS = ("conflict", "duplicate", "near_duplicate")
"""The gravest first."""
_REWORDED = 60
_COMMON_ANSWERS = {("yes",), ("no",), ("true",), ("false",), ("是",), ("否",), ("不", "是")}


@dataclass(frozen=True)
class Duplicate:
    id: str
    of: str
    kind: str
    why: str


def find_duplicates(items: Sequence[Item], media: Mapping[str, Media]) -> list[Duplicate]:
    """One at most for each item. The first of its kind is no duplicate, but both sides of a conflict are marked."""
    order = {item.id: at for at, item in enumerate(items)}
    found = []
    for one, other, kind, why in _candidates(items, media):
        first, second = sorted((one.id, other.id), key=order.__getitem__)
        found += [Duplicate(second, first, kind, why)] + [Duplicate(first, second, kind, why)] * (kind == "conflict")
    gravest: dict[str, Duplicate] = {}
    for each in sorted(found, key=lambda each: (order[each.id], KINDS.index(each.kind), order[each.of])):
        gravest.setdefault(each.id, each)
    return list(gravest.values())


def _candidates(items: Sequence[Item], media: Mapping[str, Media]) -> Iterator[tuple[Item, Item, str, str]]:
    exact = {item.id: (tokens(item.question), sorted(map(tokens, _listed(item)))) for item in items}
    gist = {item.id: content(item.question) for item in items}
    by_recording, by_wording = defaultdict(list), defaultdict(list)
    for item in items:
        shown = item.clips, item.clips_only, item.condition
        words = (item.transcript, item.asr_transcript) if item.recording is None else None
        by_recording[media[item.id].digest, words, shown].append(item)
        by_wording[gist[item.id], tokens(item.answer), shown].append(item)

    for group in by_recording.values():
        for one, other in combinations(group, 2):
            if exact[one.id] == exact[other.id]:
                if _same_answer(one, other):
                    yield one, other, "duplicate", "the same recording, question and answer"
                else:
                    yield one, other, "conflict", "the same recording and question, but another answer"
            elif not _paired(one, other):
                close = respelt(gist[one.id], gist[other.id]) or _reworded(one, other, gist)
                if close and _same_answer(one, other):
                    yield one, other, "near_duplicate", "the same recording and answer, and a like question"
    peaks = cache(peaks_of)
    for group in by_wording.values():
        for one, other, sign in alike(group, media, peaks) if len(group) > 1 else ():
            if not _paired(one, other):
                yield one, other, "near_duplicate", f"the same question and answer, and {sign}"


def _listed(item: Item) -> Sequence[str]:
    """What the prompt lists after the question: a form's fields, or the options."""
    return [*from_json(item.answer)] if isinstance(item.target, Form) else item.options


def _paired(one: Item, other: Item) -> bool:
    """The items of a `pair` are alike on purpose."""
    return one.pair is not None and one.pair == other.pair


def _same_answer(one: Item, other: Item) -> bool:
    if set(map(tokens, one.target.accepted)) & set(map(tokens, other.target.accepted)):
        return True
    # The scorer knows that "nine" is 9.
    unlisted = [(a, b) for a, b in ((one, other), (other, one)) if not isinstance(a.target, Choice)]
    return any(score_reply(a, Reply(b.answer)).correct for a, b in unlisted)


def _reworded(one: Item, other: Item, gist: Mapping[str, tuple[str, ...]]) -> bool:
    """Whether one question only adds words to the other or reorders them, and both point to the same moment."""
    if one.evidence != other.evidence or not (one.evidence.audio or one.evidence.video):
        return False
    fewer, more = sorted((set(gist[one.id]), set(gist[other.id])), key=len)
    close = fewer <= more and fuzz.ratio(sorted(fewer), sorted(more)) >= _REWORDED
    return close and tokens(one.answer) not in _COMMON_ANSWERS
