"""The mean of each metric of `scoring/metrics/`, over the results to which it applies."""

from collections.abc import Sequence

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.intervals import Estimate
from otoscope.core.result import Result
from otoscope.scoring.metrics import METRICS
from otoscope.scoring.metrics.base import Metric


def metric_means(results: Sequence[Result]) -> dict[Metric, Estimate | None]:
    def mean(name: str) -> Estimate | None:
        return accuracy((each for each in results if name in each.score.metrics), lambda each: each.score.metrics[name])

    return {metric: mean(metric.name) for metric in METRICS}
