"""Paired differences between conditions."""

from collections.abc import Iterator

from otoscope.analysis.deltas import deltas
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.run_setup import has_text_model
from otoscope.analysis.summary import Summary
from otoscope.report.charts.forest import Chart, forest
from otoscope.report.figures import points
from otoscope.report.json_values import (
    Json,
    differences_json,
    figure,
)
from otoscope.report.language import say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary) -> Json:
    """Keys:
    - `delta_oracle` (estimate): Accuracy under `audio` minus accuracy under `oracle`, on the items scored in both. Null
      if one is missing, or if different models answered them.
    - `deltas.PAIR` (estimate): The other differences between conditions, under names such as `asr - oracle`.
    """
    found = summary.figures(deltas)
    return {"delta_oracle": figure(found.oracle), "deltas": differences_json(found.others)}


def _tables(summary: Summary) -> Iterator[Table]:
    found = summary.figures(deltas)
    rows = [[f"{first} - {second}", points(gap)] for (first, second), gap in found.others.items()]
    if found.oracle:
        rows.insert(0, ["Delta-Oracle", points(found.oracle)])
    elif {"audio", "oracle"} <= summary.conditions.keys() and has_text_model(summary.manifest):
        rows.insert(0, ["Delta-Oracle", say("withheld: another model answered the oracle condition")])
    yield Table(say("Paired differences"), [say("contrast"), say("difference and 95% interval")], rows)


def _sentences(summary: Summary) -> Iterator[str]:
    lead = lead_condition(summary)
    if lead and (gap := summary.own.figures(deltas).others.get((lead, "blind"))) and gap.ci95[0] <= 0:
        yield say(
            "These items do not show that the recording helps: {condition} minus blind is {gap}.",
            condition=lead,
            gap=points(gap),
        )


def _charts(summary: Summary) -> Iterator[Chart]:
    found = summary.figures(deltas)
    rows: dict[str, Estimate] = {"Delta-Oracle": found.oracle} if found.oracle else {}
    rows |= {f"{first} - {second}": gap for (first, second), gap in found.others.items()}
    caption = say(
        "In points, on the items scored in both. The confidence intervals are not corrected for multiple comparisons."
    )
    if rows:
        yield forest(say("Paired differences"), rows, differences=True, caption=caption)


SECTION = FIGURES_ONLY = Section(
    figure_keys={10: _json}, tables={50: _tables}, sentences={50: _sentences}, charts={20: _charts}
)
