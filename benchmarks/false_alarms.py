"""How often `otoscope compare` finds a difference between equally good models, by seeded simulation.

    python benchmarks/false_alarms.py [TRIALS]

Each model has its own good and bad recordings, as in `interval_coverage.py`. A trial compares three runs under
two conditions, and is a false alarm if any of the six corrected differences is called real.
"""

import sys
from itertools import combinations

import numpy as np
from interval_coverage import draw_chances, draw_clusters

from otoscope.analysis.comparison import ALPHA
from otoscope.analysis.intervals import holm, paired_difference

CASES = [(recordings, accuracy) for recordings in (5, 12, 50) for accuracy in (0.5, 0.9)]


def false_alarms(recordings: int, accuracy: float, trials: int, *, runs: int = 3, conditions: int = 2) -> float:
    generator, alarms = np.random.default_rng([recordings, round(100 * accuracy), runs]), 0
    for _ in range(trials):
        clusters, p_values = draw_clusters(generator, recordings), []
        for _ in range(conditions):
            right = [generator.random(len(clusters)) < draw_chances(generator, clusters, accuracy) for _ in range(runs)]
            p_values += [
                paired_difference(a.tolist(), b.tolist(), clusters.tolist()).p for a, b in combinations(right, 2)
            ]
        alarms += min(holm(p_values)) < ALPHA
    return alarms / trials


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    for case in CASES:
        many, single = false_alarms(*case, trials), false_alarms(*case, trials, runs=2, conditions=1)
        print("{:2} recordings, accuracy {}: {:.1%} of three runs, {:.1%} of one pair".format(*case, many, single))
