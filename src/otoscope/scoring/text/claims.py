"""Of all that a reply mentions, what it puts forward as its answer."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from otoscope.scoring.text.mentions import ANSWER, RIVAL
from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.opposites import Contrast, contrast_in
from otoscope.scoring.text.passage import Passage, content_words
from otoscope.scoring.text.roles import without_asides
from otoscope.scoring.text.stance import CLAUSE_BREAK, Mention, Stance, judge
from otoscope.scoring.text.tokens import occurrences, phrase

_ASKS_FOR_THE_FORMER = cue(
    r"\b(?:initial(?:ly)?|original(?:ly)?|at first|before (?:[a-z]+ ){0,3}(?:correct|chang)[a-z]*"
    r"|first (?:say|said|mention|give|quote|state|amount|number|figure)[a-z]*|(?:say|said|mention(?:ed)?|give) first)\b"
    r"|[一刚最]开始|最初|起初|原[本来先定]|最先|先说"
)
_LONE_LETTER = cue(r"[(\[\"']?[a-z][)\]\"'. ]*")
_LASTS_FROM = cue(r"(?:open|hours are|runs?|lasts?|营业时间是?)(?: from)? ?\Z")
_UNTIL = cue(r" ?(?:[-~到至]|to|until|till) ?")
_BOUNDED = cue(r"\b(?:until|till|to|through|from|before|after)\b|到|[前后]")


class Claims(NamedTuple):
    mentions: Sequence[Mention]
    """Those that bear on the answer, each with its stance."""
    held: Sequence[Mention]
    """For each candidate that the reply still offers at its end, the last mention."""
    declared: str | None
    """What follows its last "the answer is"."""


def read_claims(passage: Passage, found: Sequence[Mention], *, lettered: bool) -> Claims:
    """`lettered` says that the answer may be a single letter."""
    mentions: Sequence[Mention] = judge(passage, found)
    if contrast := contrast_in(passage.question.text):
        mentions = _by_their_ends(passage, _without_opposites(passage, mentions, contrast), contrast)
    if _ASKS_FOR_THE_FORMER.search(passage.question.text):
        mentions = _before_correction(mentions)
    mentions, declared = _in_scope(passage, mentions, lettered=lettered)
    mentions = _without_echoes(passage, mentions)
    return Claims(mentions, _held(passage, mentions), declared)


def _held(passage: Passage, mentions: Sequence[Mention]) -> list[Mention]:
    # What a reply says last about a thing is what it holds.
    held = {mention.candidate: mention for mention in mentions if mention.stance is not Stance.SUPPOSED}
    claims = [mention for mention in held.values() if mention.stance in (Stance.ASSERTED, Stance.HEDGED)]
    claims = claims or [mention for mention in held.values() if mention.stance is Stance.FORMER]
    listed = without_asides(passage, [claim for claim in claims if claim.candidate != RIVAL])
    return [claim for claim in claims if claim.candidate == RIVAL or claim in listed]


def _without_opposites(passage: Passage, mentions: Sequence[Mention], contrast: Contrast) -> list[Mention]:
    """Asked when it opens, "it closes at 9:30" offers no time."""
    text, judged = passage.text, list(mentions)
    starts, ends = [*(each.start for each in mentions[1:]), len(text)], [0, *(each.end for each in mentions)]
    for at, mention in enumerate(mentions):
        before = CLAUSE_BREAK.split(text[max(ends[at], mention.start - 60) : mention.start])[-1]
        clause = f"{before} {CLAUSE_BREAK.split(text[mention.end : min(starts[at], mention.end + 30)])[0]}"
        opposite = mention.stance is Stance.ASSERTED and contrast.is_opposite(clause) and not _BOUNDED.search(clause)
        if opposite and len(content_words(contrast.without_opposite(clause)) - passage.question.content) <= 2:
            judged[at] = replace(mention, stance=Stance.SUPPOSED)
    return judged


def _by_their_ends(passage: Passage, mentions: list[Mention], contrast: Contrast) -> list[Mention]:
    """Asked when it opens, "it is open from 9:30 to 5 pm" offers the first time, and is no hedge."""
    text, judged = passage.text, list(mentions)
    for at, (first, last) in enumerate(pairwise(mentions if contrast.is_start is not None else ())):
        timed = all(time and time.times for time in map(passage.quantities.get, (first.start, last.start)))
        lasts = _LASTS_FROM.search(text, max(0, first.start - 20), first.start)
        if timed and lasts and last.stance is Stance.HEDGED and _UNTIL.fullmatch(text, first.end, last.start):
            stances = (Stance.ASSERTED, Stance.SUPPOSED)[:: 1 if contrast.is_start else -1]
            judged[at : at + 2] = replace(first, stance=stances[0]), replace(last, stance=stances[1])
    return judged


def _before_correction(mentions: Sequence[Mention]) -> Sequence[Mention]:
    """For a question about what was said at first: what the reply says was taken back."""
    former = [m for m in mentions if m.stance in (Stance.FORMER, Stance.REPLACED)]
    return [replace(mention, stance=Stance.ASSERTED) for mention in former[:1]] or mentions


def _in_scope(passage: Passage, mentions: Sequence[Mention], *, lettered: bool) -> tuple[Sequence[Mention], str | None]:
    """The mentions in the last "the answer is ...", where there is one, and its words; the rest is then reasoning."""
    text = passage.text
    for start, end, labelled in reversed(passage.declarations):
        # A letter answers nothing where there are no options.
        if _LONE_LETTER.fullmatch(text, start, end) and not (lettered or re.search(r"\bB[.):]", passage.question.text)):
            continue
        inside = [mention for mention in mentions if start <= mention.start < end]
        later = [mention for mention in mentions if mention.start >= start]
        if any(mention.stance in (Stance.ASSERTED, Stance.HEDGED) for mention in inside):
            return inside, text[start:end]
        if inside:
            return later, None
        # "The answer is John" names something else; "the answer is in the last turn" names nothing.
        if len(text[start:end].split()) <= 2 and end - start <= (30 if text.isascii() else 6):
            return [], text[start:end]
        if labelled:
            return later, text[start:]
    return mentions, None


def is_asked(passage: Passage, mention: Mention) -> bool:
    question = passage.question
    return any(occurrences(phrase(passage.text[mention.start : mention.end]), question.tokens, question.text))


def _without_echoes(passage: Passage, mentions: Sequence[Mention]) -> Sequence[Mention]:
    """Without words repeated from the question, if the reply also gives the answer in its own."""
    if not any(mention.candidate == ANSWER and mention.start not in passage.echoed for mention in mentions):
        return mentions
    # "Who did Patricia call?" names a decoy without offering it; "Jack or John?" offers both.
    offered = is_asked(passage, next(mention for mention in mentions if mention.candidate == ANSWER))
    return [
        mention
        for mention in mentions
        if mention.start not in passage.echoed and (offered or mention.candidate < 0 or not is_asked(passage, mention))
    ]
