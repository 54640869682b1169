"""Accuracy against noise, and against the place of the right option."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from otoscope.analysis.accuracy import aligned
from otoscope.analysis.intervals import Difference, Estimate, paired_difference, proportion
from otoscope.core.result import Result
from otoscope.core.target import LETTERS

_LEVEL = re.compile(r"(?P<clean>.+)@(?P<kind>noise|babble):(?P<snr>[^@]+?)(db)?")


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
    if len(order) == len(snrs) + 2 and right[:, -2].sum() > right[:, -1].sum():
        half = right[:, -2:].mean(axis=1).tolist()
        margins = [paired_difference(right[:, at].tolist(), half, clusters) for at in range(len(snrs))]
        threshold, interval = _first_zero(snrs, [each.value for each in margins]), (-math.inf, math.inf)
        if paired_difference(right[:, -2].tolist(), right[:, -1].tolist(), clusters).decided:
            low, high = (_first_zero(snrs, [each.ci95[end] for each in margins]) for end in (1, 0))
            interval = low, high
    return Audiogram(
        {snr: estimates[names[snr]] for snr in snrs}, estimates.get(clean), estimates.get("blind"), threshold, interval
    )


def _first_zero(snrs: Sequence[float], margins: Sequence[float]) -> float:
    """The SNR at which the margin over the half-way score first runs out as the noise grows. Linear between levels."""
    for at, margin in enumerate(margins):
        if margin <= 1e-12:
            if at == 0:
                return math.inf if margin < -1e-12 else snrs[0]
            return round(snrs[at] + (snrs[at - 1] - snrs[at]) * margin / (margin - margins[at - 1]), 9)
    return -math.inf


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
    rotated = [result for result in rotated if result.item.choice.right_options]
    if not rotated:
        return None
    accuracy, picked, excess = {}, {}, {}
    for place, letter in enumerate(LETTERS[: max(len(result.rotations) for result in rotated)]):
        having = [result for result in rotated if place < len(result.rotations)]
        clusters = [result.item.cluster for result in having]
        there = [each.rotations[(min(each.item.choice.right_options) - place) % len(each.rotations)] for each in having]
        shares = [
            np.mean([s.outcome.answered and s.extracted == letter for s in each.rotations]).item() for each in having
        ]
        fair = [sum(s.outcome.answered for s in each.rotations) / len(each.rotations) ** 2 for each in having]
        accuracy[letter] = proportion([float(score.correct) for score in there], clusters)
        picked[letter], excess[letter] = proportion(shares, clusters), paired_difference(shares, fair, clusters)
    means = [np.mean([score.correct for score in result.rotations]).item() for result in rotated]
    return PositionBias(proportion(means, [result.item.cluster for result in rotated]), accuracy, picked, excess)
