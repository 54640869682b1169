"""The first steps of every scorer that reads a reply's words."""

from otoscope.core.request import Finish, Reply
from otoscope.core.score import Outcome, Score
from otoscope.scoring.text.markup import unwrap
from otoscope.scoring.text.non_answers import declines
from otoscope.scoring.text.passage import Passage, Question
from otoscope.scoring.text.thinking import without_thinking

UNREADABLE = Score(Outcome.UNREADABLE, error_kind="format")


def read_reply(question: str, reply: Reply) -> tuple[Passage, bool]:
    """Its words without thinking or markup, and whether they were cut off."""
    body = unwrap(without_thinking(reply.text))
    # An answer's field or tag that was closed is whole, whatever was cut off after it.
    return Passage(body.text, Question(question)), reply.finish is Finish.LENGTH and not body.wrapped


def unanswered(passage: Passage, cut_off: bool) -> Score | None:
    """The score of a reply that holds no answer, where it shows why."""
    if declines(passage.text):
        return Score(Outcome.REFUSED)
    return Score(Outcome.TRUNCATED) if cut_off else None
