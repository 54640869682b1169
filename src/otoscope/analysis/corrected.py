"""Accuracy as people would find it, from their verdicts on a sample of the replies.

This is stratified prediction-powered inference for a yes-or-no scorer. Replies fall into groups by their basis and the
scorer's verdict, and the unchecked ones of a group are taken to be right as often as its checked ones.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from otoscope.analysis.intervals import Estimate, effective_size, wilson

_CHI_SQUARED_95 = 3.841458820694124


@dataclass(frozen=True, slots=True)
class Scored:
    """One reply."""

    cluster: str
    basis: str
    accepted: bool
    """By the scorer."""
    verdict: bool | None = None
    """People's, if it was sampled."""
    rate: float = 1.0
    """The chance that it had of being sampled."""


@dataclass(frozen=True, slots=True)
class _Unchecked:
    """The unchecked replies of one group."""

    share: float
    """Of all replies."""
    right: float
    size: float
    """The number of independent checks that `right` is worth."""


def corrected_accuracy(replies: Sequence[Scored]) -> Estimate:
    """The interval joins two errors on each side, as the root of their squares.

    One is that of the suite as a sample of recordings, and the other that of the checks as a sample of the replies.
    """
    groups: dict[tuple[str, bool], list[Scored]] = defaultdict(list)
    for reply in replies:
        groups[reply.basis, reply.accepted].append(reply)
    rest = [_unchecked(own, len(replies)) for own in groups.values() if any(each.verdict is None for each in own)]
    confirmed = sum(bool(reply.verdict) for reply in replies) / len(replies)
    value = min(1.0, confirmed + sum(each.share * each.right for each in rest))
    known = [float(reply.accepted if reply.verdict is None else reply.verdict) for reply in replies]
    low, high = wilson(value, *effective_size(known, [reply.cluster for reply in replies]))
    below = math.hypot(value - low, _margin(rest))
    above = math.hypot(high - value, _margin([replace(each, right=1 - each.right) for each in rest]))
    return Estimate(value, len(replies), (max(0.0, value - below), min(1.0, value + above)))


def _unchecked(group: Sequence[Scored], total: int) -> _Unchecked:
    checked = [reply for reply in group if reply.verdict is not None]
    unchecked = len(group) - len(checked)
    if not checked:
        return _Unchecked(unchecked / total, float(group[0].accepted), 0.0)
    verdicts, clusters = [float(bool(reply.verdict)) for reply in checked], [reply.cluster for reply in checked]
    # Each stands for so many replies besides itself.
    others = [1 / reply.rate - 1 for reply in checked]
    weights = others if any(others) else None
    size, _ = effective_size(verdicts, clusters, weights)
    # The unchecked replies differ by chance from their expectation too.
    return _Unchecked(unchecked / total, fmean(verdicts, weights), size * unchecked / len(group))


def _margin(groups: Sequence[_Unchecked]) -> float:
    """How far below its estimate the weighted sum of the groups' shares may lie, by the score test.

    As with Wilson's interval, a few checks with no disagreement do not pass for proof that there is none. The likeliest
    shares under a lower sum follow from one Lagrange multiplier, and the test's statistic is that times the fall.
    """

    def fall(multiplier: float) -> float:
        total = 0.0
        for each in groups:
            pull = multiplier * each.share
            root = math.sqrt(max(0.0, (pull + each.size) ** 2 - 4 * pull * each.size * each.right))
            total += each.share * (each.right - 2 * each.size * each.right / (pull + each.size + root))
        return total

    low, high = 1e-3, 1e9
    for _ in range(40):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if middle * fall(middle) < _CHI_SQUARED_95 else (low, middle)
    return fall(high)
