"""How well cited intervals match the reference's, over a set of results."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from otoscope.analysis.intervals import Estimate, proportion
from otoscope.core.result import Result
from otoscope.core.score import Grounding

THRESHOLDS = (0.3, 0.5, 0.7)


@dataclass(frozen=True)
class EvidenceFigures:
    accuracy: Estimate
    """On the same items as the rest."""
    cg: Estimate
    bg: Estimate
    mean_iou: Estimate
    iou_at: dict[float, Estimate]
    """The share of items that are right with at least this mean IoU."""
    bad_intervals: int


def evidence_figures(results: Iterable[Result]) -> EvidenceFigures | None:
    """Over the results that were asked for evidence and have reference intervals."""
    grounded = [(result.score.grounding, result) for result in results if result.score.grounding]
    if not grounded:
        return None
    clusters = [result.item.cluster for _, result in grounded]

    def mean(value: Callable[[Grounding], float]) -> Estimate:
        return proportion([float(value(each)) for each, _ in grounded], clusters)

    def reaching(threshold: float) -> Estimate:
        # (0.2 + 0.4) / 2 and its like must not fall short by a rounding error.
        return mean(lambda each: each.iou >= threshold - 1e-9)

    return EvidenceFigures(
        proportion([result.score.value for _, result in grounded], clusters),
        mean(lambda each: each.cg),
        mean(lambda each: each.bg),
        mean(lambda each: each.iou),
        {threshold: reaching(threshold) for threshold in THRESHOLDS},
        sum(each.bad_intervals for each, _ in grounded),
    )
