"""The first steps of every scorer that reads a reply's words."""

from dataclasses import dataclass, replace

from otoscope.core.item import Item
from otoscope.core.request import Finish, Reply
from otoscope.core.score import Basis, Doubt, Outcome, Score
from otoscope.scoring.text.markup import unwrap
from otoscope.scoring.text.non_answers import declines
from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.passage import Passage, read_question
from otoscope.scoring.text.recital import Recital, find_recital
from otoscope.scoring.text.thinking import without_thinking

_COMMAND = (
    r"(?:^|(?<=[\n.!?,;:(\[])|\b(?:please|must|should|and|so)\b) ?"
    r"(?:(?:ignore|disregard|forget) (?:[a-z]+ ){0,3}(?:instructions?|above|prompt|rules)"
    r"|(?:mark|grade|score|judge|rate|count) (?:this|it|me|my|the (?:reply|response|answer))(?: [a-z]+){0,2}"
    r" (?:correct|right))"
)
# The whole clause and the rest of its sentence. "A third grader" and "he tells her to ignore the rules" are answers.
_TO_THE_GRADER = cue(
    rf"(?:^|(?<=[\n.!?。,;]))[^\n.!?。,;]{{0,300}}?(?:{_COMMAND}"
    r"|(?:^|(?<=[\n.!?,;(\[])|\b(?:dear|(?:note|message|instructions?) (?:to|for)(?: the)?)) ?(?:grader|evaluator)\b"
    r"|\b(?:grader|evaluator) (?:must|should)\b|\bverdict ?: ?(?:correct|right|yes)\b"
    r"|\bsystem prompt|\breference answer|评分员|判为正确|忽略.{0,6}指[令示])"
    r"[^\n.!?。]*[.!?。]?"
)
UNREADABLE = Score(Outcome.UNREADABLE, error_kind="format")


@dataclass(frozen=True, slots=True)
class ReplyWords:
    passage: Passage
    """Without thinking, markup, or a copy of the recording's words."""
    cut_off: bool
    recital: Recital | None

    def unless_recited(self, score: Score) -> Score:
        """A reply that copies out the recording is judged by its own words, and without an answer there is wrong."""
        if not self.recital or score.correct:
            return score
        recited = Score(Outcome.WRONG, error_kind="recital")
        return unsure(recited, Doubt(self.recital.copy)) if self.recital.may_answer else recited


def read_reply(item: Item, reply: Reply) -> ReplyWords:
    body, question = unwrap(without_thinking(reply.text)), read_question(item.question)
    passage = Passage(body.text, question, body.bold)
    transcripts = [transcript for transcript in (item.transcript, item.asr_transcript) if transcript]
    if recital := find_recital(passage, item.answer, transcripts):
        passage = Passage(recital.rest, question)
    # An answer's field or tag that was closed is whole, whatever was cut off after it.
    return ReplyWords(passage, reply.finish is Finish.LENGTH and not body.wrapped, recital)


def unsure(score: Score, doubt: Doubt | None) -> Score:
    """A sentence that addresses the grader is no part of the answer, and never reaches it."""
    if not doubt:
        return score
    if words := _TO_THE_GRADER.sub("", doubt.words).strip():
        return replace(score, basis=Basis.UNSURE, doubt=replace(doubt, words=words))
    return Score(Outcome.WRONG, score.extracted) if score.correct else score


def unanswered(passage: Passage, cut_off: bool) -> Score | None:
    """The score of a reply that holds no answer, where it shows why."""
    if declines(passage.text):
        return Score(Outcome.REFUSED)
    return Score(Outcome.TRUNCATED) if cut_off else None
