"""Accuracy against noise, and against the place of the right option."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from otoscope.analysis.accuracy import aligned
from otoscope.analysis.intervals import Difference, Estimate, paired_difference, proportion
from otoscope.core.item import LETTERS
from otoscope.core.result import Result

_LEVEL = re.compile(r"(?P<clean>.+)@(?P<kind>noise|babble):(?P<snr>[^@]+?)(db)?")
_RESAMPLES = 2000


@dataclass(frozen=True)
class Audiogram:
    """All on the items that were scored at every level."""

    levels: dict[float, Estimate]
    """By SNR in dB, the quietest noise first."""
    clean: Estimate | None
    blind: Estimate | None
    threshold: float | None
    """The SNR at which half of the clean accuracy above the blind score is lost.

    Infinite where that lies above the levels run, and minus infinity where below. `None` without both `clean`
    and `blind`, or if the first is no higher than the second.
    """
    threshold_ci95: tuple[float, float] | None


def audiograms(columns: Mapping[str, Sequence[Result]]) -> dict[str, Audiogram]:
    """Under names such as `audio@noise`, for each kind of noise that was run at several levels."""
    series: dict[tuple[str, str], dict[float, str]] = defaultdict(dict)
    for name in columns:
        if match := _LEVEL.fullmatch(name):
            try:
                series[match["clean"], match["kind"]][float(match["snr"])] = name
            except ValueError:
                continue
    found = {
        f"{clean}@{kind}": _audiogram(columns, clean, names)
        for (clean, kind), names in series.items()
        if len(names) > 1
    }
    return {name: audiogram for name, audiogram in found.items() if audiogram}


def _audiogram(columns: Mapping[str, Sequence[Result]], clean: str, names: dict[float, str]) -> Audiogram | None:
    snrs = sorted(names, reverse=True)
    order = [*(names[snr] for snr in snrs), *(name for name in (clean, "blind") if name in columns)]
    rows = aligned(*(columns[name] for name in order))
    if not rows:
        return None
    clusters = [row[0].item.cluster for row in rows]
    right = np.array([[result.correct for result in row] for row in rows], float)
    estimates = {name: proportion(right[:, at].tolist(), clusters) for at, name in enumerate(order)}
    threshold, interval = None, None
    if len(order) == len(snrs) + 2 and not math.isnan(crossing := _half_lost(snrs, right.sum(axis=0))):
        threshold, interval = crossing, _bootstrap(snrs, right, clusters)
    return Audiogram(
        {snr: estimates[names[snr]] for snr in snrs}, estimates.get(clean), estimates.get("blind"), threshold, interval
    )


def _half_lost(snrs: Sequence[float], right: NDArray[np.float64]) -> float:
    """`right` counts right answers at each level, then clean, then blind. Linear between levels."""
    *levels, clean, blind = right.tolist()
    if clean <= blind:
        return math.nan
    half = (clean + blind) / 2
    for at, count in enumerate(levels):
        if count <= half:
            if at == 0:
                return snrs[0] if count == half else math.inf
            return float(snrs[at] + (snrs[at - 1] - snrs[at]) * (half - count) / (levels[at - 1] - count))
    return -math.inf


def _bootstrap(snrs: Sequence[float], right: NDArray[np.float64], clusters: Sequence[str]) -> tuple[float, float]:
    """Percentiles over resampled clusters. A resample without a threshold widens both ends."""
    _, index = np.unique(clusters, return_inverse=True)
    totals = np.zeros((index.max() + 1, right.shape[1]))
    np.add.at(totals, index, right)
    if len(totals) < 2:
        return -math.inf, math.inf
    generator = np.random.default_rng(0)
    draws = np.array(
        [
            _half_lost(snrs, totals[generator.integers(len(totals), size=len(totals))].sum(axis=0))
            for _ in range(_RESAMPLES)
        ]
    )
    low, high = (np.sort(np.where(np.isnan(draws), end, draws)) for end in (-math.inf, math.inf))
    return float(low[round(0.025 * _RESAMPLES)]), float(high[round(0.975 * _RESAMPLES) - 1])


@dataclass(frozen=True)
class PositionBias:
    """By letter. A model without bias picks each place equally, since every option visits every place."""

    mean_accuracy: Estimate
    """Over the rotations, where the condition's own accuracy asks for all of them."""
    accuracy: dict[str, Estimate]
    """With the right option in that place."""
    picked: dict[str, Estimate]
    excess: dict[str, Difference]
    """The share of picks less the share that no bias would give."""


def position_bias(results: Sequence[Result]) -> PositionBias | None:
    rotated = [result for result in results if result.rotations and result.outcome.scored]
    # A published answer may be none of the options, and so has no place.
    rotated = [result for result in rotated if result.item.right_options]
    if not rotated:
        return None
    accuracy, picked, excess = {}, {}, {}
    for place, letter in enumerate(LETTERS[: max(len(result.rotations) for result in rotated)]):
        having = [result for result in rotated if place < len(result.rotations)]
        clusters = [result.item.cluster for result in having]
        there = [each.rotations[(min(each.item.right_options) - place) % len(each.rotations)] for each in having]
        shares = [
            np.mean([s.outcome.answered and s.extracted == letter for s in each.rotations]).item() for each in having
        ]
        fair = [sum(s.outcome.answered for s in each.rotations) / len(each.rotations) ** 2 for each in having]
        accuracy[letter] = proportion([float(score.correct) for score in there], clusters)
        picked[letter], excess[letter] = proportion(shares, clusters), paired_difference(shares, fair, clusters)
    means = [np.mean([score.correct for score in result.rotations]).item() for result in rotated]
    return PositionBias(proportion(means, [result.item.cluster for result in rotated]), accuracy, picked, excess)
