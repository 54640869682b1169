"""Error rates, which pool their recordings by length, and the paired difference of two."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from otoscope.analysis.intervals import Difference, Estimate, Flips, bounded_difference, cluster_variance, ratio
from otoscope.analysis.sign_flip import sign_flip_p, tested

_BURST = 2
"""Errors come in runs. Transcripts that happen to agree are taken to hide one run of this length."""


@dataclass(frozen=True, slots=True)
class Tally:
    """One recording's."""

    errors: int
    units: int
    """The reference's words or characters."""
    cluster: str
    group: str | None = None
    """Where there are several, each counts alike, whatever its size."""


def unit_weights(tallies: Sequence[Tally]) -> list[float]:
    """What a word of each recording counts as. Without groups it is 1."""
    sizes: Counter[str | None] = Counter()
    for each in tallies:
        sizes[each.group] += each.units
    mean = sizes.total() / max(1, len(+sizes))
    return [mean / sizes[each.group] if sizes[each.group] else 1.0 for each in tallies]


def pooled(tallies: Sequence[Tally]) -> Estimate | None:
    """`None` where no reference holds a word."""
    if not any(each.units for each in tallies):
        return None
    weighted = list(zip(tallies, unit_weights(tallies), strict=True))
    errors, units = [each.errors * by for each, by in weighted], [each.units * by for each, by in weighted]
    return ratio(errors, units, [each.cluster for each in tallies])


@dataclass(frozen=True, slots=True)
class _WordFlips(Flips):
    """The words stand for the items. With insertions, a difference can pass 1, which Tango's variance cannot."""

    def variance(self, supposed: float) -> float:
        return max(self.gains + self.losses, abs(supposed))

    def bound(self, end: float, quantile: float) -> float:
        reach = 2 * (1 + self.gains + self.losses + quantile**2 / self.size)
        return Flips.bound(self, end * reach, quantile)


def errors_saved(
    first: Sequence[Tally], second: Sequence[Tally], unknown: Sequence[tuple[bool, bool]] | None = None
) -> Difference | None:
    """The rate of `second` less that of `first`, on the same recordings: it is positive where `first` is better.

    `unknown` marks the transcripts that are missing. Each may be perfect, or as bad as its tally says.
    """
    total, weights = sum(each.units for each in first), unit_weights(first)
    if not total:
        return None
    shares = [each.units * weight / total for each, weight in zip(first, weights, strict=True)]

    def test(saved: Sequence[float], clusters: Sequence[str]) -> Difference:
        parts = np.array(saved) / total
        mean, gains, losses = float(parts.sum()), float(parts[parts > 0].sum()), float(-parts[parts < 0].sum())
        variance, freedom = cluster_variance(list(parts - mean * np.array(shares)), shares, clusters)
        burst = _BURST / total
        size = min(total, (gains + losses + burst) / (variance + burst**2)) if freedom else 1.0
        return tested(_WordFlips(mean, gains, losses, len(saved), size, freedom), sign_flip_p(saved, clusters))

    guesses, bounds = [], []
    for one, other, weight, (lacks, other_lacks) in zip(
        first, second, weights, unknown or [(False, False)] * len(first), strict=True
    ):
        guesses.append(saved := weight * (other.errors - one.errors))
        bounds.append((saved - weight * other.errors * other_lacks, saved + weight * one.errors * lacks))
    return bounded_difference(guesses, bounds, [each.cluster for each in first], test)


def negated(gap: Difference) -> Difference:
    """For showing: errors saved as the change in the error rate."""
    extremes = gap.extremes and (negated(gap.most), negated(gap.least))
    return Difference(0.0 - gap.value, gap.n, (0.0 - gap.ci95[1], 0.0 - gap.ci95[0]), gap.p, gap.flips, extremes)
