"""What a suite of this size can show, and the size that would show more. Each answer holds four times in five."""

import math
from dataclasses import replace

import scipy

from otoscope.analysis.intervals import Flips

_POWER = 0.8416212335729143
"""The normal quantile of 80%."""


def clusters_to_show(flips: Flips, clusters: int, alpha: float, difference: float | None = None) -> int | None:
    """How many like these would show a true `difference`, by default the one seen, in a two-sided test at `alpha`."""
    gap = abs(flips.mean if difference is None else difference)
    if gap < 1e-9:
        return None
    size = max(flips.variance(0), gap) * ((_POWER - float(scipy.special.ndtri(alpha / 2))) / gap) ** 2
    return max(_clusters(size, flips, clusters), _fewest_clusters(alpha))


def clusters_to_bound(flips: Flips, clusters: int, alpha: float, margin: float, loss: float) -> int | None:
    """How many would show that a true `loss` is smaller than `margin`, in a one-sided test at `alpha`."""
    if margin - loss < 1e-9:
        return None
    flipped = max(flips.gains + flips.losses, loss)
    supposed = replace(flips, mean=-loss, gains=(flipped - loss) / 2, losses=(flipped + loss) / 2)
    reach = _POWER * math.sqrt(supposed.variance(-loss)) - float(scipy.special.ndtri(alpha)) * math.sqrt(
        supposed.variance(-margin)
    )
    return _clusters((reach / (margin - loss)) ** 2, flips, clusters)


def detectable_loss(flips: Flips, clusters: int, alpha: float) -> float | None:
    """The smallest that a two-sided test at `alpha` would find. `None` if even the loss of every item could pass."""
    # A loss adds its own flips to those that go both ways, so it solves loss² = reach * (both_ways + loss).
    reach, both_ways = (flips.quantile(1 - alpha / 2) + _POWER) ** 2 / flips.size, 2 * min(flips.gains, flips.losses)
    loss = (reach + math.sqrt(reach**2 + 4 * reach * both_ways)) / 2
    return loss if loss <= 1 and clusters >= _fewest_clusters(alpha) else None


def _fewest_clusters(alpha: float) -> int:
    """However many items they hold, the sign-flip test's p is at least a half for each."""
    return math.floor(-math.log2(alpha)) + 1


def _clusters(size: float, flips: Flips, clusters: int) -> int:
    return max(clusters + 1, math.ceil(clusters * size / flips.size))
