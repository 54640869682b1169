"""Accuracy against noise."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from otoscope.analysis.accuracy import aligned, contrast
from otoscope.analysis.intervals import Estimate, proportion
from otoscope.analysis.run_setup import baselines
from otoscope.analysis.summary import ByCondition, Summary

_NOISES = ("noise", "babble")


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
    """The SNRs at which accuracy cannot be told from the half-way score.

    It is unbounded unless the clean accuracy differs significantly from the blind one.
    """


def audiograms(summary: Summary) -> dict[str, Audiogram]:
    """Under names such as `audio@noise`, for each kind of noise that was run at several levels."""
    series: dict[tuple[str, str], dict[float, str]] = defaultdict(dict)
    for name, condition in summary.conditions.items():
        added = condition.last_modification
        if condition.parent and added and added.name in _NOISES and added.argument:
            # Replies that were obtained elsewhere may give any argument.
            with suppress(ValueError):
                series[condition.parent, added.name][float(added.argument.removesuffix("db"))] = name
    found = {
        f"{clean}@{kind}": _audiogram(summary.figures(baselines), clean, names)
        for (clean, kind), names in series.items()
        if len(names) > 1
    }
    return {name: audiogram for name, audiogram in found.items() if audiogram}


def _audiogram(columns: ByCondition, clean: str, names: dict[float, str]) -> Audiogram | None:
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
        margins = [contrast([(row[at], *row[-2:]) for row in rows], (1, -0.5, -0.5)) for at in range(len(snrs))]
        threshold, interval = _first_zero(snrs, [each.value for each in margins]), (-math.inf, math.inf)
        if contrast([row[-2:] for row in rows]).decided:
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
