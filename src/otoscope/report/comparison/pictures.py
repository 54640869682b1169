"""Runs by dimension, and accuracy against cost and against latency."""

from collections.abc import Iterator, Mapping

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.usage import usage_figures
from otoscope.report.charts.forest import Chart, grouped_forest
from otoscope.report.charts.scatter import Point, scatter
from otoscope.report.comparison.paper_tables import leading_tables, value_name
from otoscope.report.comparison.topic import Topic
from otoscope.report.comparison.wording import run_colours, run_label
from otoscope.report.language import listed, say, term

_MOST_ROWS = 96
"""Of a chart. The table has any number."""


def _by_tag(comparison: Comparison) -> Iterator[Chart]:
    condition, colours = comparison.decision.condition, run_colours(comparison)
    for table in leading_tables(comparison):
        line = table.lines.get((condition, "accuracy"))
        if line and table.tag and len(table.values) * len(comparison.runs) <= _MOST_ROWS:
            missing = {run: cell.missing for run, cell in (line.whole or {}).items()}
            labels = {run: run_label(run, missing.get(run, 0)) for run in comparison.runs}
            yield grouped_forest(
                say("Runs by {tag}, under {condition}", tag=term(table.tag), condition=condition),
                {
                    value_name(value): {labels[run]: cell.estimate for run, cell in cells.items()}
                    for value, cells in line.by_value.items()
                },
                colours={labels[run]: colour for run, colour in colours.items()},
                caption=say("Bars are 95% confidence intervals."),
            )


def _against(comparison: Comparison, title: str, axis: str, amounts: Mapping[str, float | None]) -> Iterator[Chart]:
    condition, colours = comparison.decision.condition, run_colours(comparison)
    board = {row.run: row for row in comparison.leaderboards.get(condition, ())}
    points = {
        run_label(run, row.missing): Point(amount, row.accuracy, colours[run])
        for run, row in board.items()
        if (amount := amounts.get(run)) is not None
    }
    caption = [say("Under {condition}. Higher and further left is better.", condition=condition)]
    caption.append(say("Bars are 95% confidence intervals."))
    if unknown := [run for run in board if amounts.get(run) is None]:
        caption.append(say("It is not known for {runs}.", runs=listed(unknown)))
    if points:
        yield scatter(title, points, axis, " ".join(caption))


def _charts(comparison: Comparison) -> Iterator[Chart]:
    # A series is one model over time, and has charts of its own.
    if comparison.trends or comparison.transcribes:
        return
    condition = comparison.decision.condition
    costs = {run: own.get(condition) for run, own in comparison.costs.items()}
    usage = {name: run.per_condition(usage_figures).get(condition) for name, run in comparison.runs.items()}
    latencies = {name: own.median_latency for name, own in usage.items() if own}
    yield from _against(comparison, say("Accuracy against cost"), say("cost per audio hour"), costs)
    yield from _against(comparison, say("Accuracy against latency"), say("median latency in seconds"), latencies)
    yield from _by_tag(comparison)


TOPIC = Topic(charts=_charts)
