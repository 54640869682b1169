"""What differs between two states of a transcript, and which items rest on it."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from otoscope.core.item import Item
from otoscope.core.language import HAN, quotations_in
from otoscope.core.span import Span, support
from otoscope.core.target import Rubric, ShortAnswer

if TYPE_CHECKING:
    from otoscope.suites.corrections import StoredTurn, Turns

_TOUCH = 0.1
"""Seconds that a stretch may share with a turn, and still only lie beside it."""
_QUOTATION = 4
"""Words from which an answer or an option counts as a quotation without the marks."""
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_ORDER = re.compile(
    r"\b(first|second|third|[a-z]+th|last) (person|speaker|voice)|\b(speaks?|spoke|talks?) (first|second|last)\b"
    r"|第.{1,2}[个位](开口|说话|发言|人)|[先后](开口|说话|发言)",
    re.I,
)
_ORDINALS = ("first|第一|先", "second|第二", "third|第三", "fourth|第四", "fifth|第五")
_COUNT = re.compile(
    r"\b(how many|number of)( \w+)? (people|persons|speakers|voices)|(几|多少)[个位名]?(人|说话|发言)", re.I
)


class Reason(StrEnum):
    EVIDENCE = "evidence"
    QUOTATION = "quotation"
    ANSWER = "answer"
    SAMPLE = "sample"
    ORDER = "order"
    COUNT = "count"
    NAME = "name"


@dataclass(frozen=True)
class Grounds:
    """All of an item that a transcript bears on. Its words are plain."""

    evidence: tuple[Span, ...]
    samples: tuple[Span, ...]
    quotations: tuple[str, ...]
    answers: tuple[str, ...]
    text: str
    order: float
    """How many places in the order of speaking it depends on."""
    count: bool

    @classmethod
    def of(cls, item: Item) -> Grounds:
        # The marks in a form or a call are JSON's.
        prose = (item.question, *item.options, *[item.answer] * isinstance(item.target, ShortAnswer | Rubric))
        quoted = [plain(each) for text in prose for each in quotations_in(text)]
        stated = [plain(text) for text in (item.target.answer, *item.options)]
        return cls(
            evidence=item.evidence.audio,
            samples=tuple(clip.span for clip in item.clips),
            quotations=(*filter(str.strip, quoted), *(text for text in stated if text.count(" ") > _QUOTATION)),
            answers=tuple(filter(str.strip, [stated[0], *map(plain, getattr(item.target, "aliases", ()))])),
            text="".join([plain(item.question), *stated]),
            order=_rank(item),
            count=item.tags.get("task") == "SC" or bool(_COUNT.search(item.question)),
        )


def _rank(item: Item) -> float:
    """All places, where it is not clear which is meant."""
    ranks = [
        next((rank for rank, names in enumerate(_ORDINALS, 1) if re.search(names, match[0], re.I)), math.inf)
        for match in _ORDER.finditer(" ".join([item.question, *item.options]))
    ]
    return max(ranks, default=math.inf if item.tags.get("scheme") == "speaker_index" else 0)


@lru_cache(maxsize=1 << 15)
def plain(text: str) -> str:
    """Between spaces, so that `in` finds whole words. Nobody hears case or punctuation."""
    return f" {' '.join(_WORD.findall(text.casefold()))} "


class Changes:
    """A speaker who only has another name is no change to their turns. Nor is settling a doubt, but its return is."""

    def __init__(self, before: Turns, after: Turns) -> None:
        self._before, self._after = before, after
        self._names = _same_speakers(before, after)
        # A speaker who is gone gets a name that nobody can have.
        old = [(turn.span, plain(turn.text), self._names.get(turn.speaker, f"\n{turn.speaker}")) for turn in before]
        sure = {(turn.span, turn.text) for turn in before if not turn.doubtful}
        new = [
            (turn.span, plain(turn.text), "\n" if turn.doubtful and (turn.span, turn.text) in sure else turn.speaker)
            for turn in after
        ]
        gone, come = Counter(old) - Counter(new), Counter(new) - Counter(old)
        self.removed = [turn for turn, key in zip(before, old, strict=True) if key in gone]
        self.added = [turn for turn, key in zip(after, new, strict=True) if key in come]
        changed = [*self.removed, *self.added]
        self._spans = support(Span(*turn.span) for turn in changed if turn.span)
        self._ends = [span.end for span in self._spans]
        self._timed = all(turn.span for turn in changed)
        self._words = "|".join({plain(turn.text) for turn in changed})
        self._vocabulary, self._found = set(self._words.split()), dict[str, bool]()
        orders = [list(dict.fromkeys(key[2] for key in keys if key[2])) for keys in (old, new)]
        self._same_places = next((at for at, (a, b) in enumerate(zip_longest(*orders)) if a != b), math.inf)
        self._count = len(orders[0]) != len(orders[1])
        # A name of one letter or digit is also an ordinary word.
        gone_names = {turn.speaker for turn in before if self._names.get(turn.speaker) != turn.speaker}
        spelt = (plain(name if name[1:] else f"speaker {name}") for name in gone_names if name)
        self.renamed = list(filter(str.strip, spelt))

    def reasons(self, grounds: Grounds) -> Iterator[Reason]:
        """Why an item must be reviewed again, if it must. The cheapest tests come first."""
        if self._spans and any(map(self._touches, grounds.evidence)):
            yield Reason.EVIDENCE
        if self._spans and any(map(self._touches, grounds.samples)):
            yield Reason.SAMPLE
        if grounds.order > self._same_places:
            yield Reason.ORDER
        if self._count and grounds.count:
            yield Reason.COUNT
        if any(name in grounds.text for name in self.renamed):
            yield Reason.NAME
        if any(map(self._says, grounds.quotations)):
            yield Reason.QUOTATION
        if not (grounds.evidence and self._timed) and any(map(self._says, grounds.answers)):
            yield Reason.ANSWER

    def bears_on(self, grounds: Grounds) -> bool:
        return any(self.reasons(grounds))

    def under(self, turns: list[StoredTurn], grounds: Grounds) -> list[StoredTurn]:
        """Those of `removed` or `added` that an item rests on."""
        stretches, words = (*grounds.evidence, *grounds.samples), grounds.quotations
        words += () if grounds.evidence and self._timed else grounds.answers
        return [
            turn
            for turn in turns
            if any(each in plain(turn.text) for each in words)
            or (turn.span and any(_share(Span(*turn.span), each) for each in stretches))
        ]

    def _touches(self, stretch: Span) -> bool:
        at = bisect_right(self._ends, stretch.start)
        return any(_share(span, stretch) for span in self._spans[at : at + 2])

    def _says(self, words: str) -> bool:
        """In a changed turn, or across one and its neighbour."""
        if words not in self._found:
            near = not self._vocabulary.isdisjoint(words.split())
            self._found[words] = near and (
                words in self._words or (words in self._around and (words in self._said[0]) != (words in self._said[1]))
            )
        return self._found[words]

    @cached_property
    def _said(self) -> list[str]:
        return [_run_together(turns) for turns in (self._before, self._after)]

    @cached_property
    def _around(self) -> str:
        """The changed turns with their neighbours, which are quicker to search than all."""
        kept = []
        for turns, changed in ((self._before, self.removed), (self._after, self.added)):
            own = set(map(id, changed))
            places = {at + step for at, turn in enumerate(turns) if id(turn) in own for step in (-1, 0, 1)}
            kept += [turn for at, turn in enumerate(turns) if at in places]
        return _run_together(kept)


def _run_together(turns: Iterable[StoredTurn]) -> str:
    return "".join(plain(turn.text)[:-1] for turn in turns) + " "


def _share(one: Span, other: Span) -> bool:
    return one.overlap(other) > min(_TOUCH, one.duration / 2, other.duration / 2)


def _same_speakers(before: Turns, after: Turns) -> dict[str | None, str | None]:
    """What each speaker is called now: their own name while a turn keeps it, else one that nobody else has."""
    now = {(turn.span, turn.text): turn.speaker for turn in after}
    pairs = Counter((turn.speaker, now.get((turn.span, turn.text), turn.speaker)) for turn in before)
    old, new = ({turn.speaker for turn in turns} for turns in (before, after))
    kept = {name for name in old & new if pairs[name, name]}
    names: dict[str | None, str | None] = {name: name for name in {None, *kept}}
    for (was, name), _ in pairs.most_common():
        if was not in names and name not in names.values():
            names[was] = name
    return names
