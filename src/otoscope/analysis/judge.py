"""A judge model's verdicts, which are reported apart from the score."""

from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.intervals import Estimate
from otoscope.core.assessment import Assessor
from otoscope.core.result import Result


@dataclass(frozen=True)
class JudgeFigures:
    asked: int
    accepted: tuple[str, ...]
    """The items that the judge took for right, and the rules did not."""
    undecided: int
    """Its call failed, or it said neither yes nor no."""
    accuracy: Estimate
    """With those items counted right."""


def judge_figures(results: Sequence[Result]) -> JudgeFigures | None:
    asked = [each for each in results if each.attempt.assessed_by(Assessor.JUDGE)]
    estimate = accuracy(results, lambda result: result.correct or bool(result.attempt.verdict_of(Assessor.JUDGE)))
    if not (asked and estimate):
        return None
    accepted = tuple(each.item.id for each in asked if each.attempt.verdict_of(Assessor.JUDGE) and not each.correct)
    return JudgeFigures(
        len(asked), accepted, sum(each.attempt.verdict_of(Assessor.JUDGE) is None for each in asked), estimate
    )
