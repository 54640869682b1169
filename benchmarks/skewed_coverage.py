"""Intervals for figures that are not right or wrong, and the claim that two dimensions differ, by seeded simulation.

python benchmarks/skewed_coverage.py [TRIALS]
"""

import sys

import numpy as np
from interval_coverage import draw_chances, draw_clusters

from otoscope.analysis.breakdowns import widest_gap
from otoscope.analysis.intervals import proportion, ratio

RECORDINGS = (12, 30, 100)


def error_rate_coverage(recordings: int, sigma: float, looping: float, trials: int) -> float:
    """Recordings have 50 to 400 words and lognormal error rates around 10%. A loop adds twice the reference's words."""
    generator, shape = np.random.default_rng([recordings, round(10 * sigma)]), (trials, recordings)
    words = generator.integers(50, 400, shape)
    rates = 0.1 * generator.lognormal(-(sigma**2) / 2, sigma, shape) + 2 * (generator.random(shape) < looping)
    clusters, errors = list(map(str, range(recordings))), generator.poisson(words * rates)
    ends = (ratio(above, below, clusters).ci95 for above, below in zip(errors.tolist(), words.tolist(), strict=True))
    return sum(low <= 0.1 + 2 * looping <= high for low, high in ends) / trials


def overlap_coverage(recordings: int, mean: float, spread: float, wrong: float, trials: int) -> tuple[float, float]:
    """Coverage of a mean IoU, and the median width over that which 95% of the trials' errors would need.

    IoU is beta-distributed, with half of its variance between recordings. A wrong answer has 0.
    """
    generator, truth = np.random.default_rng([recordings, round(100 * mean), round(100 * wrong)]), mean * (1 - wrong)
    total, found = 2 * mean * (1 - mean) / spread**2 - 1, []
    for _ in range(trials):
        clusters = draw_clusters(generator, recordings)
        own = generator.beta(mean * total, (1 - mean) * total, recordings)[clusters]
        values = generator.beta(own * total, (1 - own) * total) * (generator.random(len(own)) >= wrong)
        estimate = proportion(values.tolist(), clusters.tolist())
        found.append((estimate.value, *estimate.ci95))
    value, low, high = np.array(found).T
    needed = 2 * np.quantile(abs(value - truth), 0.95)
    return float(np.mean((low <= truth) & (truth <= high))), float(np.median(high - low) / needed)


def gap_claims(dimensions: int, recordings: int, accuracy: float, drop: float, trials: int) -> float:
    """How often two dimensions are said to differ. Each has its own recordings, and the first is `drop` lower."""
    generator = np.random.default_rng([dimensions, recordings, round(100 * accuracy)])

    def claimed() -> bool:
        groups = {}
        for number in range(dimensions):
            clusters = draw_clusters(generator, recordings)
            chances = draw_chances(generator, clusters, accuracy - drop * (number == 0))
            groups[str(number)] = (generator.random(len(clusters)) < chances).tolist(), clusters.tolist()
        ranges = {name: (sum(right) / len(right),) * 2 for name, (right, _) in groups.items()}
        return bool(widest_gap(ranges, lambda name, level: proportion(*groups[name], level=level).ci95))

    return sum(claimed() for _ in range(trials)) / trials


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    print("Recordings:", *RECORDINGS)
    for sigma, looping in ((0.3, 0), (1, 0), (1.3, 0), (0.5, 0.03)):
        shares = (f"{error_rate_coverage(each, sigma, looping, trials):.1%}" for each in RECORDINGS)
        print(f"WER, sigma {sigma}, {looping:.0%} looping:", *shares)
    for case in ((0.6, 0.15, 0), (0.9, 0.05, 0.03), (0.6, 0.15, 0.3)):
        shares = ("{:.1%} (x{:.2f})".format(*overlap_coverage(each, *case, trials)) for each in RECORDINGS)
        print("IoU of {} ± {}, {:.0%} wrong:".format(*case), *shares)
    for dimensions, accuracy, drop in ((2, 0.7, 0), (6, 0.7, 0), (16, 0.7, 0), (16, 0.95, 0), (6, 0.8, 0.3)):
        shares = (f"{gap_claims(dimensions, each, accuracy, drop, trials // 2):.1%}" for each in RECORDINGS)
        print(f"A gap claimed among {dimensions} dimensions at {accuracy}, one {drop} lower:", *shares)
