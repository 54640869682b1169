"""A comparison of runs as sentences, charts, tables and JSON. A file beside this one adds a topic to `TOPICS`."""

from otoscope.analysis.comparison import Comparison
from otoscope.report.charts.forest import Chart
from otoscope.report.comparison import (
    causes,
    decision,
    differences,
    fields,
    gate,
    leaderboard,
    paper_tables,
    pictures,
    runs,
    series,
)
from otoscope.report.json_values import Json, merged
from otoscope.report.tables import Table

FORMAT = 1
TOPICS = tuple(
    each.TOPIC
    for each in (runs, gate, decision, series, leaderboard, paper_tables, pictures, fields, causes, differences)
)
"""In the order of the page. Missing replies come first, since they change how all else is read."""


def sentences(comparison: Comparison) -> list[str]:
    return [sentence for topic in TOPICS for sentence in topic.sentences(comparison)]


def charts(comparison: Comparison) -> list[Chart]:
    return [chart for topic in TOPICS for chart in topic.charts(comparison)]


def tables(comparison: Comparison) -> list[Table]:
    return [table for topic in TOPICS for table in topic.tables(comparison) if table.rows]


def notes(comparison: Comparison) -> list[str]:
    return [note for topic in TOPICS for note in topic.notes(comparison)]


def comparison_json(comparison: Comparison) -> Json:
    return merged({"format": FORMAT}, *(topic.json(comparison) for topic in TOPICS))
