"""The tokens and the time that a condition took."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from otoscope.core.request import Usage
from otoscope.core.result import Result


@dataclass(frozen=True)
class UsageFigures:
    tokens: Usage
    median_latency: float | None
    p95_latency: float | None


def usage_figures(results: Sequence[Result]) -> UsageFigures:
    latencies = [result.attempt.latency for result in results if result.attempt.latency is not None]
    return UsageFigures(
        sum((result.attempt.usage for result in results), Usage()),
        float(np.median(latencies)) if latencies else None,
        float(np.percentile(latencies, 95)) if latencies else None,
    )
