"""The mean of each metric. Its key, its column and its table are named by the metric itself."""

from collections.abc import Iterator

from otoscope.analysis.metrics import metric_means
from otoscope.analysis.summary import Summary
from otoscope.report.figures import compact
from otoscope.report.json_values import (
    Json,
    figure,
    merged,
)
from otoscope.report.language import say, term
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary, name: str) -> Json:
    return merged(*({metric.name: figure(mean)} for metric, mean in summary.per_condition(metric_means)[name].items()))


def _tables(summary: Summary) -> Iterator[Table]:
    means = summary.per_condition(metric_means)
    metrics = dict.fromkeys(metric for own in means.values() for metric in own)
    for title in dict.fromkeys(metric.table for metric in metrics):
        columns = [metric for metric in metrics if metric.table == title]
        rows = [
            [name, *(compact(own[metric]) for metric in columns)]
            for name, own in means.items()
            if any(own[metric] for metric in columns)
        ]
        yield Table(term(title), [say("condition"), *(term(metric.title) for metric in columns)], rows)


SECTION = FIGURES_ONLY = Section(condition_keys={80: _json}, page_tables={30: _tables})
