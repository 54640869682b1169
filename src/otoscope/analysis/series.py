"""Each metric over a series of runs: where it fell, and the items that were lost there for good."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from otoscope.analysis.contrast import FLIP, Contrast, Measure, contrast_of, corrected
from otoscope.analysis.gate import Gate
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.item_scores import Columns, estimate, metrics_of
from otoscope.analysis.leaderboard import board_items


@dataclass(frozen=True)
class Point:
    run: str
    estimate: Estimate
    step: Contrast | None
    """From the point before."""
    fell: bool
    stayed_lost: tuple[str, ...]
    """Where it fell: the items that were lost in this step, and that no later run got back."""


@dataclass(frozen=True)
class Trend:
    measure: Measure
    points: list[Point]
    """In the order of the runs. One that lacks the metric has none."""


def trends(table: Mapping[str, Columns], gate: Gate) -> list[Trend]:
    """Every metric of every condition, the deciding one first, and the values of `--by` that fell."""
    conditions = sorted(table, key=lambda name: name != gate.condition)
    measures = [Measure(condition, metric) for condition in conditions for metric in metrics_of(table[condition])]
    measures += [each.measure for each in gate.regressions]
    found = (_trend(measure, measure.of(table.get(measure.condition, {})), gate) for measure in dict.fromkeys(measures))
    return [trend for trend in found if len(trend.points) > 1]


def _trend(measure: Measure, columns: Columns, gate: Gate) -> Trend:
    keys = board_items(columns)
    estimates = {
        run: found
        for run, column in columns.items()
        if (found := estimate([column[key] for key in keys if key in column], measure.metric))
    }
    runs = list(estimates)
    moves = (contrast_of(measure, columns, run, before) for before, run in pairwise(runs))
    steps = {step.run: step for step in corrected([move for move in moves if move])}
    falls = {run for run, step in steps.items() if step.decided and step.difference.value < 0}
    for regression in gate.regressions:
        if regression.measure == measure and {regression.against, regression.run} <= estimates.keys():
            between = runs[runs.index(regression.against) + 1 : runs.index(regression.run) + 1]
            # A slow decline has no step that stands out, so its steepest is marked.
            if falls.isdisjoint(between) and (known := [run for run in between if run in steps]):
                falls.add(min(known, key=lambda run: steps[run].difference.value))
    return Trend(
        measure,
        [
            Point(
                run,
                estimates[run],
                steps.get(run),
                run in falls,
                _stayed_lost(steps[run], columns, runs[at + 1 :]) if run in falls and measure.metric != "wer" else (),
            )
            for at, run in enumerate(runs)
        ],
    )


def _stayed_lost(step: Contrast, columns: Columns, later: Sequence[str]) -> tuple[str, ...]:
    def regained(key: str) -> bool:
        before = columns[step.against][key].mean(step.measure.metric) or 0
        means = (columns[run][key].mean(step.measure.metric) for run in later if key in columns[run])
        return any(mean is not None and before - mean < FLIP for mean in means)

    return tuple(key for key in step.lost if not regained(key))
