"""One reply to one item, scored."""

from otoscope.core.item import LETTERS, Item
from otoscope.core.request import Finish, Reply
from otoscope.core.score import Outcome, Score
from otoscope.scoring.text.choice import pick_option
from otoscope.scoring.text.markup import unwrap
from otoscope.scoring.text.non_answers import declines, does_not_know, is_unknown_option
from otoscope.scoring.text.passage import Passage, Question
from otoscope.scoring.text.short_answer import check_short_answer
from otoscope.scoring.text.thinking import without_thinking

VERSION = "2"
"""Part of every signature. Raise it with any change that can alter a score."""

_EXTRACTED_CHARACTERS = 200
_UNREADABLE = Score(Outcome.UNREADABLE, error_kind="format")


def score_reply(item: Item, reply: Reply) -> Score:
    if reply.finish in (Finish.REFUSAL, Finish.BLOCKED):
        return Score(Outcome.REFUSED)
    body = unwrap(without_thinking(reply.text))
    passage = Passage(body.text, Question(item.question))
    # An answer's field or tag that was closed is whole, whatever was cut off after it.
    cut_off = reply.finish is Finish.LENGTH and not body.wrapped
    return (_score_choice if item.options else _score_short_answer)(item, passage, cut_off)


def _score_choice(item: Item, passage: Passage, cut_off: bool) -> Score:
    pick = pick_option(item, passage)
    if pick is None or (cut_off and not pick.final):
        return _unanswered(passage, cut_off) or _UNREADABLE
    letter = LETTERS[pick.option]
    if pick.option in item.right_options:
        return Score(Outcome.CORRECT, letter, exact=True)
    kind = item.option_kinds[pick.option] if item.option_kinds else None
    return Score(Outcome.WRONG, letter, kind or ("unknown" if is_unknown_option(item.options[pick.option]) else None))


def _score_short_answer(item: Item, passage: Passage, cut_off: bool) -> Score:
    verdict = check_short_answer(item, passage)
    if not passage.tokens and not verdict.exact:
        return _unanswered(passage, cut_off) or _UNREADABLE
    unfinished = cut_off and not verdict.final
    if (unfinished or not verdict.answered) and (score := _unanswered(passage, unfinished)):
        return score
    start, end = passage.declarations[-1][:2] if passage.declarations else (0, len(passage.text))
    extracted = passage.text[start:end].strip()[:_EXTRACTED_CHARACTERS]
    if verdict.right:
        return Score(Outcome.CORRECT, extracted, exact=verdict.exact)
    unknown = not verdict.answered and does_not_know(passage.text)
    return Score(Outcome.WRONG, extracted, "unknown" if unknown else verdict.decoy_kind)


def _unanswered(passage: Passage, cut_off: bool) -> Score | None:
    if declines(passage.text):
        return Score(Outcome.REFUSED)
    return Score(Outcome.TRUNCATED) if cut_off else None
