"""Figures that stand apart from the score: a judge's view, ROUGE-L and BERTScore."""

from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.intervals import Estimate
from otoscope.core.assessment import Assessor
from otoscope.core.result import Result
from otoscope.scoring.metrics import METRICS


@dataclass(frozen=True)
class Judged:
    asked: int
    accepted: tuple[str, ...]
    """The items that the judge took for right, and the rules did not."""
    undecided: int
    """Its call failed, or it said neither yes nor no."""
    accuracy: Estimate
    """With those items counted right."""


def judged(results: Sequence[Result]) -> Judged | None:
    asked = [each for each in results if each.attempt.assessed_by(Assessor.JUDGE)]
    estimate = accuracy(results, lambda result: result.correct or bool(result.attempt.verdict_of(Assessor.JUDGE)))
    if not (asked and estimate):
        return None
    accepted = tuple(each.item.id for each in asked if each.attempt.verdict_of(Assessor.JUDGE) and not each.correct)
    return Judged(
        len(asked), accepted, sum(each.attempt.verdict_of(Assessor.JUDGE) is None for each in asked), estimate
    )


def metric_means(results: Sequence[Result]) -> dict[str, Estimate | None]:
    def mean(name: str) -> Estimate | None:
        return accuracy((each for each in results if name in each.score.metrics), lambda each: each.score.metrics[name])

    return {metric.name: mean(metric.name) for metric in METRICS}
