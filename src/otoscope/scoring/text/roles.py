"""Telling the value that a sentence gives as the one asked for from those that it says of something else."""

from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.core.language import HAN
from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.passage import Passage, content_words, words
from otoscope.scoring.text.stance import CLAUSE_BREAK, M, Mention, Stance

_WINDOW = 100
# A question about "the agent's first name" is about the agent.
_NAME = cue(r"\b(?:(?:(?:first|last|full) )?name|is (?:named|called))\b|名字|姓名|叫")
_WHO = cue(r"\bwhom?\b|谁")
_APPOSITION = cue(r" ?[,:(] ?[\"']?\Z")
# A subject, a verb "to be" or a conjunction tells a statement from an afterthought such as "oops, 5000".
_STATEMENT = cue(r"^ ?(?:the|it|he|she|they|who)\b|\b(?:is|are|was|were)\b|[是为在]")
_CONJOINED = cue(r"\b(?:and|while|whereas)\Z")
_CHINESE_VERB = cue(f"[{HAN}]{{2}}")
# With these, a second value is another candidate for the same thing, or what the first became.
_COMPETING = cue(
    r"\b(?:but|however|then|later|now|instead|also|too|plus|well|or|maybe|perhaps|possible|could|might|sorry|wait"
    r"|think|guess|believe|says?|said|(?:mention|hear|sound|seem|settl|decid|agree|becom|prefer|correct|revis|updat)\w*"
    r"|it back|answer|amount|figure|value|right|real|actual|true|final|new|other|another|(?-i:[a-z]+ly))\b"
    r"|但|不过|后来|然后|最[终后]|现在|其实|实际|还有|可能|应该|大[概约]|左右|差不多|觉得|答案|正确|[也或说改哦]"
)
_BECOMES = cue(r"(?:\b(?:to|with) |[到至成定])\Z")


@dataclass(frozen=True, slots=True)
class _Predicate:
    """The content words that a clause says of one value."""

    words: set[str]
    leading: set[str]
    """Those before the value, or else those after it."""
    is_statement: bool


def without_asides(passage: Passage, claims: Sequence[M]) -> Sequence[M]:
    """Only the 9:30 of "It opens at 9:30 and closes at 5", where the question is when it opens.

    One value must be given in the question's words, and every other in a statement with words of its own.
    Otherwise all the claims stay.
    """
    if len({claim.candidate for claim in claims}) < 2 or any(claim.stance is not Stance.ASSERTED for claim in claims):
        return claims
    text, ordered = passage.text, sorted(claims, key=lambda claim: claim.start)
    numbers = (claim.start for claim in ordered if claim.start in passage.quantities)
    changed = any(_BECOMES.search(text, max(0, start - 5), start) for start in numbers)
    if changed or _COMPETING.search(text, ordered[0].end, passage.sentence(ordered[-1].start)[1]):
        return claims
    question = _NAME.sub(" ", passage.question.text)
    asked = content_words(question)
    # The last word is most often the point: "does the branch open", "the caller's brother". But "the
    # caller" alone is not the one "who helped the caller".
    point = asked if _WHO.search(question) else set([word for word in words(question) if word in asked][-1:])
    said = [(claim, _predicate(text, ordered, at)) for at, claim in enumerate(ordered)]
    to_the_point = [(claim, predicate) for claim, predicate in said if point <= predicate.words]
    if len({claim.candidate for claim, _ in to_the_point}) != 1:
        return claims
    answer, own = to_the_point[0]

    def is_aside(claim: Mention, other: _Predicate) -> bool:
        # An earlier clause may hold the subject of both: "The branch opens at 9 and closes at 5".
        fits_less = claim.start < answer.start or other.words & asked <= own.words
        return other.is_statement and fits_less and bool(other.words - asked - own.words)

    others = ((claim, predicate) for claim, predicate in said if claim.candidate != answer.candidate)
    return [answer] if own.leading <= asked and all(is_aside(*other) for other in others) else claims


def _predicate(text: str, claims: Sequence[Mention], at: int) -> _Predicate:
    claim = claims[at]
    lead = text[max(claims[at - 1].end if at else 0, claim.start - _WINDOW) : claim.start]
    rest = text[claim.end : claims[at + 1].start if at + 1 < len(claims) else len(text)]
    after = CLAUSE_BREAK.split(rest[:_WINDOW])[0]
    if not words(after):
        lead = _APPOSITION.sub("", lead)  # "The agent, Elizabeth, is ..."
    before = CLAUSE_BREAK.split(lead)[-1]
    is_statement = (
        _STATEMENT.search(before + after) or _CONJOINED.search(lead.removesuffix(before)) or _CHINESE_VERB.match(after)
    )
    first, last = (content_words(_NAME.sub(" ", side)) for side in (before, after))
    return _Predicate(first | last, first or last, bool(is_statement))
