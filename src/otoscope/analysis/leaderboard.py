"""Runs in order under one condition. A run gains nothing from the replies that it lacks, and costs others nothing."""

from dataclasses import dataclass

import numpy as np

from otoscope.analysis.intervals import Estimate
from otoscope.analysis.item_scores import Columns, ItemScore, Metric, estimate, metrics_of
from otoscope.analysis.rates import unit_weights

_DRAWS = 4000


@dataclass(frozen=True)
class LeaderboardRow:
    run: str
    figures: dict[Metric, Estimate]
    """On those of the board's items to which it has a reply."""
    missing: int
    """The board's other items."""
    ranks: dict[Metric, int]
    """By each metric that all runs have. Equal figures share a rank."""

    @property
    def accuracy(self) -> Estimate:
        return self.figures["accuracy"]


def board_items(columns: Columns) -> list[str]:
    """Those that every run was given. A run with less than half of the largest one's does not narrow them."""
    largest = max(columns.values(), key=len, default={})
    sizeable = [column for column in columns.values() if 2 * len(column) >= len(largest)]
    shared = set(largest).intersection(*sizeable)
    return [key for key in largest if key in shared]


def ranking(columns: Columns, metric: Metric | None = None) -> dict[str, int]:
    """Each run's rank, the best first. A missing reply earns nothing, and a run without any is left out."""
    main, earned = metrics_of(columns)[0], _earnings(columns)
    metric = metric or main
    totals = {
        run: sum(earned[run]) if metric == main else sum(each.mean(metric) or 0 for each in own)
        for run, own in _on_board(columns).items()
        if any(each.mean(metric) is not None for each in own)
    }
    ranks = {run: 1 + sum(other > total + 1e-9 for other in totals.values()) for run, total in totals.items()}
    return dict(sorted(ranks.items(), key=lambda entry: entry[1]))


def leaderboard(columns: Columns) -> list[LeaderboardRow]:
    scores, size = _on_board(columns), len(board_items(columns))
    metrics = metrics_of(columns)
    rankings = {metric: ranking(columns, metric) for metric in metrics}
    rows = []
    for run in (runs := rankings[metrics[0]]):
        figures = {metric: found for metric in metrics if (found := estimate(scores[run], metric))}
        ranks = {metric: own[run] for metric, own in rankings.items() if len(own) == len(runs)}
        if metrics[0] in figures:
            rows.append(LeaderboardRow(run, figures, size - figures[metrics[0]].n, ranks))
    return rows


def _earnings(columns: Columns) -> dict[str, list[float]]:
    """For each of the board's items. A run's mean is its accuracy, or its error rate negated."""
    keys, largest = board_items(columns), max(columns.values(), key=len, default={})
    if not (tallies := [tally for key in keys if (tally := largest[key].tally)]):
        return {run: [own[key].earned if key in own else 0.0 for key in keys] for run, own in columns.items()}
    weights, mean_length = unit_weights(tallies), max(1, sum(each.units for each in tallies)) / len(keys)
    return {
        run: [
            -weight * (found.errors if key in own and (found := own[key].tally) else tally.units) / mean_length
            for key, tally, weight in zip(keys, tallies, weights, strict=True)
        ]
        for run, own in columns.items()
    }


def _on_board(columns: Columns) -> dict[str, list[ItemScore]]:
    keys = board_items(columns)
    return {run: [column[key] for key in keys if key in column] for run, column in columns.items()}


def luck_of_the_best(columns: Columns) -> float:
    """How far the highest of these accuracies overstates its run, since it was picked for being the highest.

    This is the bootstrap's estimate of optimism, with the recordings' resampling taken to be normal.
    """
    keys = board_items(columns)
    if len(columns) < 2 or not keys:
        return 0.0
    earned = np.array(list(_earnings(columns).values())).T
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
