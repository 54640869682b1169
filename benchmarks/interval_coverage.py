"""How often the 95% intervals hold the true value, by seeded simulation.

    python benchmarks/interval_coverage.py [TRIALS]

A recording has 3 to 10 questions, whose outcomes have a correlation of 0.25.
"""

import sys

import numpy as np

from otoscope.analysis.intervals import paired_difference, proportion

CORRELATION = 0.25
RECORDINGS = (12, 100)
ACCURACIES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
PAIRS = ((0.5, 0.5), (0.8, 0.8), (0.95, 0.95), (0.6, 0.8), (0.85, 0.95))


def draw_clusters(generator: np.random.Generator, recordings: int, longest: int | None = None) -> np.ndarray:
    """With `longest`, the first recording has that many questions."""
    sizes = generator.integers(3, 11, recordings)
    return np.repeat(np.arange(recordings), [longest or sizes[0], *sizes[1:]])


def draw_chances(generator: np.random.Generator, clusters: np.ndarray, accuracy: float) -> np.ndarray:
    """A beta-distributed accuracy for each recording gives exactly the correlation wanted."""
    total = 1 / CORRELATION - 1
    chances = generator.beta(accuracy * total, (1 - accuracy) * total, clusters[-1] + 1)
    return np.take(chances, clusters)


def accuracy_coverage(recordings: int, accuracy: float, trials: int, longest: int | None = None) -> float:
    generator, held = np.random.default_rng([recordings, round(100 * accuracy)]), 0
    for _ in range(trials):
        clusters = draw_clusters(generator, recordings, longest)
        right = generator.random(len(clusters)) < draw_chances(generator, clusters, accuracy)
        low, high = proportion(right.tolist(), clusters.tolist()).ci95
        held += low <= accuracy <= high
    return held / trials


def difference_coverage(recordings: int, first: float, second: float, trials: int, longest: int | None = None) -> float:
    """An item is equally hard under both conditions, while each has its own bad recordings."""
    generator, held = np.random.default_rng([recordings, round(100 * first), round(100 * second)]), 0
    for _ in range(trials):
        clusters = draw_clusters(generator, recordings, longest)
        hardness = generator.random(len(clusters))
        one, other = ((hardness < draw_chances(generator, clusters, each)).tolist() for each in (first, second))
        low, high = paired_difference(one, other, clusters.tolist()).ci95
        held += low <= first - second <= high
    return held / trials


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    for recordings in RECORDINGS:
        for accuracy in ACCURACIES:
            share = accuracy_coverage(recordings, accuracy, trials)
            print(f"{recordings:3} recordings, accuracy {accuracy:.2f}: {share:.1%}")
        for first, second in PAIRS:
            share = difference_coverage(recordings, first, second, trials)
            print(f"{recordings:3} recordings, difference {first:.2f} - {second:.2f}: {share:.1%}")
    shares = accuracy_coverage(12, 0.7, trials, longest=60), difference_coverage(12, 0.7, 0.7, trials, longest=60)
    print(" 12 recordings, one with 60 questions: accuracy {:.1%}, difference {:.1%}".format(*shares))
