"""Charts that show a run's main conditions side by side, each always in the same colour."""

from collections.abc import Mapping

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.summary import Summary
from otoscope.report.charts import svg
from otoscope.report.charts.forest import Chart, Rows, grouped_forest


def main_conditions(summary: Summary) -> dict[str, str]:
    """Each with its colour. More would crowd a chart, and the tables have them all."""
    lead = lead_condition(summary)
    scored = [summary.conditions[name] for name in summary.per_condition(accuracy)]
    plain = [condition.name for condition in scored if not (condition.parent or condition.blind)]
    return dict(zip(dict.fromkeys([lead, *plain] if lead else []), svg.COLOURS, strict=False))


def side_by_side(summary: Summary, title: str, groups: Mapping[str, Rows], caption: str = "") -> list[Chart]:
    """One chart, or none where there are no groups."""
    return [grouped_forest(title, groups, caption=caption, colours=main_conditions(summary))] if groups else []
