"""One table over the runs of several suites."""

from collections.abc import Mapping

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.recognition import error_rates
from otoscope.analysis.summary import Summary
from otoscope.report.figures import ABSENT, estimate_cell
from otoscope.report.language import say
from otoscope.report.tables import Table


def suites_table(runs: Mapping[str, Summary]) -> Table:
    """A row for each run and a column for each condition. No mean is taken: the suites measure different things."""
    conditions = list(dict.fromkeys(name for summary in runs.values() for name in summary.conditions))
    rows = []
    for name, summary in runs.items():
        cells = _cells(summary)
        label = name if summary.complete else say("{run} (incomplete)", run=name)
        rows.append([label, *(cells.get(each, ABSENT) for each in conditions)])
    rates = any(summary.transcribes for summary in runs.values())
    return Table(say("Results by suite") if rates else say("Accuracy by suite"), [say("run"), *conditions], rows)


def _cells(summary: Summary) -> dict[str, str]:
    if not summary.transcribes:
        return {name: estimate_cell(own) for name, own in summary.per_condition(accuracy).items()}
    return {
        name: f"{rate.metric.upper()} {estimate_cell(rate.estimate)}"
        for name, rate in summary.figures(error_rates).items()
        if rate.estimate
    }
