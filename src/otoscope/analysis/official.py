"""Where a benchmark's official rule and Otoscope's score a reply differently."""

from dataclasses import dataclass

from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.core.score import Score


@dataclass(frozen=True)
class Disagreement:
    official: Result
    own: Result


def disagreements(summary: Summary) -> list[Disagreement]:
    pairs = zip(summary.results, summary.own.results, strict=True)
    return [Disagreement(official, own) for official, own in pairs if _marks(official.score) != _marks(own.score)]


def _marks(score: Score) -> object:
    return score.outcome, score.grounding and (score.grounding.cg, score.grounding.bg, score.grounding.iou)
