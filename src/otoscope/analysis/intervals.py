"""95% intervals and paired tests for items that come in clusters, such as the questions on one recording.

Each is the usual score interval, on the number of independent items that would give the variance seen
between clusters, with Student's t in place of the normal quantile. That variance is the jackknife's and the degrees
of freedom shrink as clusters differ in size, since one long recording otherwise pulls the mean to itself and hides
its own error.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import scipy  # It loads `special`, which is slow to import, on first use.

_PRESUMED_CORRELATION = 0.5
"""Within a cluster, where all results are alike and so cannot show it. Each result that differs weakens it."""
_PRESUMED_EXTREMES = 1.0
"""Clusters, besides those seen, whose values are all 0 or 1. Values that happen to agree do not rule those out."""


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    n: int
    ci95: tuple[float, float]


@dataclass(frozen=True, slots=True)
class Difference(Estimate):
    p: float
    """Two-sided, and below 0.05 exactly where the interval excludes zero."""
    flips: "Flips"
    extremes: "tuple[Difference, Difference] | None" = None
    """`least` and `most`, where unsure replies leave them apart.

    `ci95` then spans both intervals and `p` is the largest, so what is decided holds however they are settled.
    """

    @property
    def least(self) -> "Difference":
        """With every unsure reply settled against the first of the two."""
        return self.extremes[0] if self.extremes else self

    @property
    def most(self) -> "Difference":
        """With every unsure reply settled in its favour."""
        return self.extremes[1] if self.extremes else self

    @property
    def awaits_grader(self) -> bool:
        """It is not decided, and settling the unsure replies could decide it."""
        return not self.decided and (self.least.ci95[1] < 0 or self.most.ci95[0] > 0)

    @property
    def decided(self) -> bool:
        return self.ci95[0] > 0 or self.ci95[1] < 0

    def decided_among(self, tests: int) -> bool:
        """The largest of many gaps often excludes zero by chance, so Bonferroni's correction applies."""
        return self.p * tests < 0.05


@dataclass(frozen=True, slots=True)
class Flips:
    """Paired differences, as the shares of independent items that went from wrong to right and back."""

    mean: float
    gains: float
    losses: float
    n: int
    size: float
    """The number of independent items that the `n` are worth."""
    freedom: float

    @classmethod
    def of(
        cls,
        differences: Sequence[float],
        clusters: Sequence[str],
        step: float = 1.0,
        weights: Sequence[float] | None = None,
    ) -> "Flips":
        """`step` is the usual size of a difference that is not zero. Many small ones say more than a few whole."""
        n = len(differences)
        weights = weights or [1.0] * n
        gains, losses = (_mean([max(0.0, sign * each) for each in differences], weights) for sign in (1, -1))
        mean = sum(each * weight for each, weight in zip(differences, weights, strict=True)) / sum(weights)
        size, freedom = _effective_size(differences, clusters, weights, mean, step * (gains + losses) - mean**2)
        return cls(mean, gains, losses, n, size / step, freedom)

    def variance(self, supposed: float) -> float:
        """Of one item's difference, were the true mean `supposed`. The likeliest share of losses solves a quadratic."""
        linear = (2 - self.gains + self.losses) * supposed - self.gains - self.losses
        loss_share = (math.sqrt(max(0.0, linear**2 + 8 * self.losses * supposed * (1 - supposed))) - linear) / 4
        return 2 * loss_share + supposed * (1 - supposed)

    def quantile(self, level: float) -> float:
        return float(scipy.special.stdtrit(self.freedom, level) if self.freedom else scipy.special.ndtri(level))

    def bound(self, end: float, quantile: float) -> float:
        """Tango's confidence bound, on the way to `end`, which is -1 or 1."""
        return _last_accepted(lambda at: self.statistic(at) <= quantile, self.mean, end)

    def difference(self) -> Difference:
        """McNemar's test overstates a few flips, so the mid-p binomial test must agree with it."""
        tail = (
            scipy.special.stdtr(self.freedom, -self.statistic(0))
            if self.freedom
            else scipy.special.ndtr(-self.statistic(0))
        )
        p = min(1.0, 2 * max(float(tail), self._mid_p()))
        low, high = (self.bound(end, self.quantile(0.975)) for end in (-1, 1))
        return Difference(self.mean, self.n, (low, high) if p < 0.05 else (min(low, 0.0), max(high, 0.0)), p, self)

    def statistic(self, supposed: float) -> float:
        return abs(self.mean - supposed) * math.sqrt(self.size / max(self.variance(supposed), 1e-300))

    def _mid_p(self) -> float:
        """One-sided. The incomplete beta function is the binomial's tail, for counts that need not be whole."""
        fewer, more = sorted(self.size * share for share in (self.gains, self.losses))
        if not more:
            return 0.5
        return (
            float(
                scipy.special.betainc(more, fewer + 1, 0.5)
                + (scipy.special.betainc(more + 1, fewer, 0.5) if fewer else 0)
            )
            / 2
        )


def proportion(
    values: Sequence[float], clusters: Sequence[str], weights: Sequence[float] | None = None, *, level: float = 0.95
) -> Estimate:
    """The (weighted) mean of values from 0 to 1, with Wilson's interval on the effective sample size.

    Values between 0 and 1, such as IoU, vary less than right and wrong do, and so count as more items.
    """
    weights = weights or [1.0] * len(values)
    mean = _mean(values, weights)
    return Estimate(mean, len(values), wilson(mean, *effective_size(values, clusters, weights), level))


def effective_size(
    values: Sequence[float], clusters: Sequence[str], weights: Sequence[float] | None = None
) -> tuple[float, float]:
    """How many independent right-or-wrong items would give as precise a mean, and the degrees of freedom."""
    weights = weights or [1.0] * len(values)
    mean = _mean(values, weights)
    most, dispersion = mean * (1 - mean), 1.0
    if most > 1e-12:
        seen = 1 - _mean([value * (1 - value) for value in values], weights) / most
        count = len(set(clusters))
        dispersion = (count * seen + _PRESUMED_EXTREMES) / (count + _PRESUMED_EXTREMES)
    return _effective_size(values, clusters, weights, mean, most, dispersion)


def wilson(share: float, size: float, freedom: float, level: float = 0.95) -> tuple[float, float]:
    pull = _quantile(freedom, level) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return (max(0.0, centre - margin) if share > 0 else 0.0), (min(1.0, centre + margin) if share < 1 else 1.0)


def paired_difference(
    first: Sequence[float], second: Sequence[float], clusters: Sequence[str], weights: Sequence[float] | None = None
) -> Difference:
    """`first` less `second` on the same items: Tango's interval and McNemar's test on the effective sample size.

    Values between 0 and 1 are taken to vary as much as right and wrong would, which errs on the wide side.
    """
    differences = [float(one) - float(other) for one, other in zip(first, second, strict=True)]
    return Flips.of(differences, clusters, weights=weights).difference()


def bounded_difference(
    differences: Sequence[float],
    bounds: Sequence[tuple[float, float]],
    clusters: Sequence[str],
    test: Callable[[Sequence[float], Sequence[str]], Difference] = lambda *given: Flips.of(*given).difference(),
) -> Difference:
    """The mean of paired differences, each of which may turn out to be anywhere within its bounds."""
    guess = test(differences, clusters)
    if all(low == high for low, high in bounds):
        return guess
    least, most = (test([each[end] for each in bounds], clusters) for end in (0, 1))
    return spanning(least, guess, most)


def spanning(least: Difference, guess: Difference, most: Difference) -> Difference:
    """`guess`, with an interval and a p-value that hold for all three."""
    if least == most:
        return guess
    three = least, guess, most
    ci95 = min(each.ci95[0] for each in three), max(each.ci95[1] for each in three)
    p = max(each.p for each in three) if least.value * most.value > 0 else 1.0
    return Difference(guess.value, guess.n, ci95, p, guess.flips, (least, most))


def ratio(numerators: Sequence[float], denominators: Sequence[float], clusters: Sequence[str]) -> Estimate:
    """A pooled rate that may pass 1, such as errors to words. `n` counts the pairs given.

    A few bad recordings hold most errors, and a sample that lacks them looks both better and surer than it is. So this
    is Fay and Feuer's gamma interval, whose upper end allows for one more cluster as bad as the worst.
    """
    total = sum(denominators)
    rate = sum(numerators) / total
    residuals = [(above - rate * below) / total for above, below in zip(numerators, denominators, strict=True)]
    variance, freedom = cluster_variance(residuals, [below / total for below in denominators], clusters)
    # Recordings that happen to agree must not give a narrower interval than independent words would.
    low, high = wilson(min(rate, 1.0), total if freedom else 1, freedom)
    if rate:
        variance *= (_quantile(freedom) / _quantile(0)) ** 2
        worst = max(_cluster_sums(numerators, clusters)) / total
        low = min(low, _gamma_quantile(rate, variance, 0.025))
        high = max(high, _gamma_quantile(rate + worst, variance + worst**2, 0.975))
    return Estimate(rate, len(numerators), (low, high))


def _gamma_quantile(mean: float, variance: float, share: float) -> float:
    return float(scipy.special.gammaincinv(mean**2 / variance, share)) * variance / mean if variance > 1e-18 else mean


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm among them all stays within the level tested at."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, position in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[position] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[position]))
    return adjusted


def _effective_size(
    values: Sequence[float],
    clusters: Sequence[str],
    weights: Sequence[float],
    mean: float,
    item_variance: float,
    dispersion: float = 1.0,
) -> tuple[float, float]:
    """How many independent items these are worth, and the degrees of freedom of that estimate.

    `dispersion` is the share of `item_variance` that the values have.
    """
    total = sum(weights)
    shares = [weight / total for weight in weights]
    residuals = [share * (value - mean) for share, value in zip(shares, values, strict=True)]
    variance, freedom = cluster_variance(residuals, shares, clusters)
    independent, alike = (sum(share**2 for share in each) for each in (shares, _cluster_sums(shares, clusters)))
    # One cluster alone counts as one item.
    correlation = _PRESUMED_CORRELATION / (1 + item_variance / independent) if freedom else 1
    seen = variance / item_variance if item_variance > 1e-12 else 0
    return 1 / max(seen, dispersion * (independent + correlation * (alike - independent))), freedom


def cluster_variance(
    residuals: Sequence[float], shares: Sequence[float], clusters: Sequence[str]
) -> tuple[float, float]:
    """The variance of the mean, and its degrees of freedom: 0 if one cluster holds all the weight."""
    sums, sizes = _cluster_sums(residuals, clusters), _cluster_sums(shares, clusters)
    if max(sizes) > 1 - 1e-9:
        return 0.0, 0.0
    squares = sum((each / (1 - size)) ** 2 for each, size in zip(sums, sizes, strict=True))
    return squares * (len(sums) - 1) / len(sums), max(1.0, 1 / sum(size**2 for size in sizes) - 1)


def _cluster_sums(values: Sequence[float], clusters: Sequence[str]) -> list[float]:
    sums: dict[str, float] = defaultdict(float)
    for value, cluster in zip(values, clusters, strict=True):
        sums[cluster] += value
    return list(sums.values())


def _mean(values: Sequence[float], weights: Sequence[float]) -> float:
    mean = sum(value * weight for value, weight in zip(values, weights, strict=True)) / sum(weights)
    return min(1.0, max(0.0, mean))


def _quantile(freedom: float, level: float = 0.95) -> float:
    return float(scipy.special.stdtrit(freedom, (1 + level) / 2) if freedom else scipy.special.ndtri((1 + level) / 2))


def _last_accepted(accepts: Callable[[float], bool], inside: float, outside: float) -> float:
    for _ in range(45):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if accepts(middle) else (inside, middle)
    return inside
