"""The exact test of two runs: were they equal, either could have been the better one on each recording."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import scipy

from otoscope.analysis.intervals import Difference, Flips

_MOST_EXACT = 200
_STEPS = 256
"""Sums that are not small whole numbers are rounded to this many steps, which leaves the test exact."""


def exact_difference(differences: Sequence[float], clusters: Sequence[str]) -> Difference:
    """The mean, with the sign-flip test's p and Tango's interval.

    On a dozen recordings, and far in the tail where corrections look, McNemar's test is much too cautious.
    Fractions, such as means over repeats, are taken to vary as they are seen to, with one whole flip added.
    """
    step = (1 + sum(each**2 for each in differences)) / (1 + sum(map(abs, differences)))
    return tested(Flips.of(differences, clusters, step), sign_flip_p(differences, clusters))


def tested(flips: Flips, p: float) -> Difference:
    """With an interval that excludes zero exactly where `p` is below 0.05."""
    quantiles = dict.fromkeys((-1, 1), flips.quantile(0.975))
    if (p < 0.05) != (flips.statistic(0) > quantiles[1]):
        # The end that faces zero follows the test, as in Miettinen's test-based interval.
        z = max(1.0, -float(scipy.special.ndtri(max(p, 1e-12) / 2)))
        quantiles[-1 if flips.mean > 0 else 1] = flips.statistic(0) * float(scipy.special.ndtri(0.975)) / z
    return Difference(flips.mean, flips.n, (flips.bound(-1, quantiles[-1]), flips.bound(1, quantiles[1])), p, flips)


def sign_flip_p(differences: Sequence[float], clusters: Sequence[str]) -> float:
    """The two-sided mid-p. Where many recordings differ, the normal approximation stands in.

    >>> sign_flip_p([-1, -1, -1, -1, 0], list("abcde"))
    0.0625
    """
    totals: dict[str, float] = defaultdict(float)
    for difference, cluster in zip(differences, clusters, strict=True):
        totals[cluster] += difference
    sums = np.array([total for total in totals.values() if abs(total) > 1e-9])
    if not len(sums):
        return 1.0
    if len(sums) > _MOST_EXACT:
        return 2 * float(scipy.special.ndtr(-abs(sums.sum()) / np.linalg.norm(sums)))
    if (largest := np.abs(sums).max()) > _STEPS or not np.array_equal(sums, sums.round()):
        sums = (sums * _STEPS / largest).round()
    # The chance of each total of the recordings that favour the first run.
    chances = np.zeros(int(np.abs(sums).sum()) + 1)
    chances[0] = 1
    for size in np.abs(sums[sums != 0]).astype(int):
        chances /= 2
        chances[size:] += chances[:-size].copy()
    smaller = int(min(sums[sums > 0].sum(), -sums[sums < 0].sum()))
    return min(1.0, float(2 * chances[:smaller].sum() + chances[smaller]))
