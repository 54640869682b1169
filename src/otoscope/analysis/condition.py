"""The figures of one condition."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from otoscope.analysis.accuracy import LAYERS, accuracy, grouped, pairs_right, weighted_total
from otoscope.analysis.evidence import EvidenceFigures, evidence_figures
from otoscope.analysis.intervals import Difference, Estimate, proportion
from otoscope.analysis.opinions import Judged, judged, metric_means
from otoscope.analysis.recognition import ErrorRate, error_rate
from otoscope.analysis.robustness import PositionBias, position_bias
from otoscope.analysis.speakers import error_shares, scheme_contrasts
from otoscope.analysis.spot_check import SpotChecked, by_the_rules, spot_checked
from otoscope.analysis.stability import Stability, stability
from otoscope.core.request import Usage
from otoscope.core.result import Purpose, Result
from otoscope.core.score import Outcome


@dataclass(frozen=True)
class Group:
    """The results with one value of a tag."""

    accuracy: Estimate
    evidence: EvidenceFigures | None


@dataclass(frozen=True)
class ConditionSummary:
    accuracy: Estimate | None
    exact: Estimate | None
    errors_as_wrong: Estimate | None
    """Accuracy with failed calls counted as wrong, where there are any."""
    evidence: EvidenceFigures | None
    outcomes: dict[Outcome, int]
    error_kinds: dict[str, int]
    error_shares: dict[str, dict[str, Estimate]]
    """By the tag `tier`."""
    reasons: dict[Outcome, dict[str, int]]
    """Why items failed or were skipped."""
    warnings: dict[str, int]
    by: dict[str, dict[str, Group]]
    layers: dict[str, Group]
    weighted_total: Estimate | None
    pairs_right: Estimate | None
    schemes: dict[tuple[str, str], Difference]
    error_rate: ErrorRate | None
    position_bias: PositionBias | None
    judged: Judged | None
    spot_check: SpotChecked | None
    metrics: dict[str, Estimate | None]
    windowed: int
    usage: Usage
    median_latency: float | None
    p95_latency: float | None
    stability: Stability | None


def summarise_condition(
    every_variant: Sequence[Result], tags: Sequence[str], weights: Mapping[str, float]
) -> ConditionSummary:
    results = [result for result in every_variant if result.attempt.purpose is Purpose.HEADLINE]
    attempts = [result.attempt for result in results]
    outcomes = Counter(result.outcome for result in results)
    asked = [result for result in results if result.outcome is not Outcome.SKIPPED]
    latencies = [attempt.latency for attempt in attempts if attempt.latency is not None]
    reasons = {
        Outcome.ERROR: _counted(attempt.error for attempt in attempts),
        Outcome.SKIPPED: _counted(attempt.skipped for attempt in attempts),
    }
    layers = grouped(results, lambda item: LAYERS.get(item.tags.get("dimension", "")))
    return ConditionSummary(
        accuracy=accuracy(results),
        exact=accuracy(results, lambda result: result.score.exact),
        errors_as_wrong=(
            proportion([float(result.correct) for result in asked], [result.item.cluster for result in asked])
            if outcomes[Outcome.ERROR]
            else None
        ),
        evidence=evidence_figures(results),
        outcomes={outcome: outcomes[outcome] for outcome in Outcome if outcomes[outcome]},
        error_kinds=_counted(result.score.error_kind for result in results),
        error_shares={tier: shares for tier, own in grouped(results, "tier").items() if (shares := error_shares(own))},
        reasons={outcome: counts for outcome, counts in reasons.items() if counts},
        warnings=_counted(warning for attempt in attempts for warning in attempt.warnings),
        by={tag: _groups(grouped(results, tag)) for tag in tags},
        layers=_groups(layers),
        weighted_total=weighted_total(results, weights),
        pairs_right=pairs_right(results),
        schemes=scheme_contrasts(results),
        error_rate=error_rate(results),
        position_bias=position_bias(results),
        judged=judged(results),
        spot_check=spot_checked(results),
        metrics=metric_means(results),
        windowed=sum(bool(attempt.windows) for attempt in attempts),
        usage=sum((attempt.usage for attempt in attempts), Usage()),
        median_latency=float(np.median(latencies)) if latencies else None,
        p95_latency=float(np.percentile(latencies, 95)) if latencies else None,
        # Only the headline's replies are spot-checked, and a correction is no instability.
        stability=stability(list(map(by_the_rules, every_variant))),
    )


def _groups(groups: Mapping[str, Sequence[Result]]) -> dict[str, Group]:
    return {name: Group(estimate, evidence_figures(own)) for name, own in groups.items() if (estimate := accuracy(own))}


def _counted(values: Iterable[str | None]) -> dict[str, int]:
    return dict(Counter(value for value in values if value).most_common())
