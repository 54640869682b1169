"""Noticing that a reply says the answer's words, but of something else."""

from collections.abc import Sequence
from enum import Enum, auto

from otoscope.scoring.text.answer_key import Wording
from otoscope.scoring.text.names import reads_as_a_name
from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.passage import Passage, content_words
from otoscope.scoring.text.stance import CLAUSE_BREAK, Mention
from otoscope.scoring.text.tokens import Token

_OWNS = cue(r"'s [a-z]|的(?![话。,]|\Z)")
_COMPARED = cue(r"(?:(?:[a-z]+ing|just) like an?|(?:day|week|month) (?:after|before)) \Z")
_CONCLUDES = cue(r"\b(?:so|therefore|in (?:all|total))\b|所以|一共|总共")
_IS = cue(r"(?:\b(?:is|was|are|were)|[是为])(?: (?:on|at|in))? ?\Z")


class Elsewhere(Enum):
    CONTRADICTED = auto()
    """The reply gives another name or value in the question's own words."""
    POSSIBLY = auto()


def said_of_something_else(
    passage: Passage, own: Sequence[Mention], answer: Wording, *, is_name: bool
) -> Elsewhere | None:
    text, question = passage.text, passage.question
    if all(_is_incidental(passage, mention) for mention in own):
        return Elsewhere.POSSIBLY
    if not passage.is_brief or not (is_name or (answer.tokens[:1] and answer.tokens[0].quantity)):
        return None
    fit = max(len(content_words(_clause(text, mention.start)) & question.content) for mention in own)
    for token in passage.tokens:
        if _is_of_its_kind(token, answer, passage) and not any(each.start <= token.start < each.end for each in own):
            clause = _clause(text, token.start)
            given = _IS.search(text, max(0, token.start - 10), token.start)
            if given and not fit and question.restated_in(clause):
                return Elsewhere.CONTRADICTED
            concluded = token.start > own[-1].end and _CONCLUDES.search(
                text, max(own[-1].end, token.start - 16), token.start
            )
            if concluded:
                return Elsewhere.POSSIBLY
    return None


def _is_incidental(passage: Passage, mention: Mention) -> bool:
    """Maria's sister; howling like a wolf; the day after Saturday."""
    text, question = passage.text, passage.question
    possessive = _OWNS.match(text, mention.end - 2) or _OWNS.match(text, mention.end)
    owns = possessive and question.asks_who and "whose" not in question.text.lower() and "谁的" not in question.text
    return bool(owns or _COMPARED.search(text, max(0, mention.start - 24), mention.start))


def _is_of_its_kind(token: Token, answer: Wording, passage: Passage) -> bool:
    if passage.question.has(token) or any(map(token.equals, answer.tokens)):
        return False
    if wanted := answer.tokens[0].quantity:
        return bool(token.quantity and token.quantity.same_form(wanted) and wanted.comparable(token.quantity))
    return token.capitalised and reads_as_a_name(token, passage.text)


def _clause(text: str, at: int) -> str:
    return f"{CLAUSE_BREAK.split(text[:at])[-1]}{CLAUSE_BREAK.split(text[at:])[0]}"
