"""Runs in order under one condition. A run gains nothing from the replies that it lacks, and costs others nothing."""

from dataclasses import dataclass

import numpy as np

from otoscope.analysis.intervals import Estimate
from otoscope.analysis.item_scores import METRICS, Columns, Metric, estimate

_DRAWS = 4000


@dataclass(frozen=True)
class LeaderboardRow:
    run: str
    figures: dict[Metric, Estimate]
    """On those of the board's items to which it has a reply."""
    missing: int
    """The board's other items."""
    ranks: dict[Metric, int]
    """By each metric that all runs have, with a missing reply earning nothing. Equal figures share a rank."""

    @property
    def accuracy(self) -> Estimate:
        return self.figures["accuracy"]


def board_items(columns: Columns) -> list[str]:
    """Those that every run was given. A run with less than half of the largest one's does not narrow them."""
    largest = max(columns.values(), key=len, default={})
    sizeable = [column for column in columns.values() if 2 * len(column) >= len(largest)]
    return [key for key in largest if all(key in column for column in sizeable)]


def leaderboard(columns: Columns) -> list[LeaderboardRow]:
    """The best first. A run without any reply is left out."""
    keys = board_items(columns)
    scores = {run: [column[key] for key in keys if key in column] for run, column in columns.items()}
    figures = {run: {m: found for m in METRICS if (found := estimate(own, m))} for run, own in scores.items()}
    figures = {run: own for run, own in figures.items() if own}
    totals: dict[Metric, dict[str, float]] = {
        metric: {
            run: sum(each.earned if metric == "accuracy" else each.mean(metric) or 0 for each in scores[run])
            for run in figures
        }
        for metric in METRICS
        if all(metric in own for own in figures.values())
    }

    def ranks(run: str) -> dict[Metric, int]:
        return {metric: 1 + sum(other > own[run] + 1e-9 for other in own.values()) for metric, own in totals.items()}

    rows = [LeaderboardRow(run, own, len(keys) - own["accuracy"].n, ranks(run)) for run, own in figures.items()]
    return sorted(rows, key=lambda row: row.ranks["accuracy"])


def luck_of_the_best(columns: Columns) -> float:
    """How far the highest of these accuracies overstates its run, since it was picked for being the highest.

    This is the bootstrap's estimate of optimism, with the recordings' resampling taken to be normal.
    """
    keys = board_items(columns)
    if len(columns) < 2 or not keys:
        return 0.0
    earned = np.array([[column[key].earned if key in column else 0 for column in columns.values()] for key in keys])
    largest, means = max(columns.values(), key=len), earned.mean(axis=0)
    _, clusters = np.unique([largest[key].item.cluster for key in keys], return_inverse=True)
    residuals = np.zeros((clusters.max() + 1, len(columns)))
    np.add.at(residuals, clusters, (earned - means) / len(keys))
    # What all runs share picks none of them.
    residuals -= residuals.mean(axis=1, keepdims=True)
    root = np.linalg.qr(residuals, mode="r")
    noise = np.random.default_rng(0).standard_normal((_DRAWS // 2, len(root))) @ root
    noise = np.concatenate([noise, -noise])
    return max(0.0, float(noise[np.arange(_DRAWS), (means + noise).argmax(axis=1)].mean()))
