"""How often the accuracy that a spot check corrects lies within its interval, by seeded simulation.

    python benchmarks/spot_check_coverage.py [TRIALS]

A recording has 3 to 10 questions. Both the model's and the scorer's errors have a correlation of 0.25 within it.
"""

import sys
from collections import Counter

import numpy as np
from interval_coverage import draw_chances, draw_clusters

from otoscope.analysis.corrected import Scored, corrected_accuracy
from otoscope.core.score import Basis
from otoscope.review.state.spot_check import sampling_order

ACCURACY = 0.6
BASES = (Basis.RULES, Basis.GRADER, Basis.UNSURE)
SHARES = (0.65, 0.25, 0.1)
SCORERS = {
    "harsh": ((0.05, 0.25, 0.6), (0.01, 0.05, 0.05)),
    "lenient": ((0.01, 0.05, 0.05), (0.15, 0.4, 0.5)),
    "nearly perfect": ((0.02, 0.04, 0.04), (0.001, 0.001, 0.001)),
}
"""By basis, the share of right replies that it rejects, and of wrong ones that it accepts."""


def coverage(scorer: str, recordings: int, checks: int, trials: int) -> dict[str, float]:
    generator, found = np.random.default_rng([len(scorer), recordings, checks]), []
    for trial in range(trials):
        clusters = draw_clusters(generator, recordings)
        right = generator.random(len(clusters)) < draw_chances(generator, clusters, ACCURACY)
        kinds = generator.choice(len(BASES), len(clusters), p=SHARES)
        chances = np.array([[draw_chances(generator, clusters, each) for each in own] for own in SCORERS[scorer]])
        erred = generator.random(len(clusters)) < chances[1 - right, kinds, np.arange(len(clusters))]
        bases = {str(at): BASES[kind] for at, kind in enumerate(kinds)}
        sample = set(sampling_order(bases, trial)[:checks])
        sizes, drawn = Counter(bases.values()), Counter(bases[key] for key in sample)
        rows = zip(bases.items(), clusters.tolist(), (right ^ erred).tolist(), right.tolist(), strict=True)
        estimate = corrected_accuracy(
            [
                Scored(cluster, basis, accepted, verdict if key in sample else None, drawn[basis] / sizes[basis])
                for (key, basis), cluster, accepted, verdict in rows
            ]
        )
        found.append((estimate.value, *estimate.ci95, np.mean(right ^ erred), not erred[list(map(int, sample))].any()))
    value, low, high, uncorrected, agreed = np.array(found).T
    held = (low <= ACCURACY) & (high >= ACCURACY)
    return {
        "coverage": held.mean(),
        "width": np.median(high - low),
        "bias": value.mean() - ACCURACY,
        "bias before": uncorrected.mean() - ACCURACY,
        "no disagreement": agreed.mean(),
        "coverage then": held[agreed > 0].mean() if agreed.any() else np.nan,
    }


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    for scorer in SCORERS:
        for recordings, checks in ((12, 10), (12, 30), (100, 10), (100, 30), (100, 100), (100, 300)):
            figures = (f"{name} {share:.1%}" for name, share in coverage(scorer, recordings, checks, trials).items())
            print(f"{scorer}, {recordings} recordings, {checks} checks:", ", ".join(figures))
