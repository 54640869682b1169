"""Accuracy by depth of turn, for dialogues."""

from collections.abc import Iterator

from otoscope.analysis.depth import by_depth
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.report.charts.conditions import main_conditions, side_by_side
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import compact
from otoscope.report.json_values import Json, accuracies_json
from otoscope.report.language import say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `by_depth.DEPTH` (accuracy): For dialogues: by the number of the user's turn that is answered.
    """
    found = summary.figures(by_depth).get(name)
    return {"by_depth": accuracies_json({str(depth): each for depth, each in found.items()})} if found else {}


def _result_json(summary: Summary, result: Result) -> Json:
    """Keys:
    - `depth`: For dialogues: the number of the user's turn that is answered.
    """
    return {"depth": result.item.depth} if summary.figures(by_depth) else {}


def _rows(summary: Summary) -> dict[str, dict[str, Estimate]]:
    found = summary.figures(by_depth)
    return {
        say("turn {n}", n=depth): {name: own[depth] for name, own in found.items() if depth in own}
        for depth in sorted({depth for own in found.values() for depth in own})
    }


def _tables(summary: Summary) -> Iterator[Table]:
    rows = [[label, *(compact(own.get(name)) for name in summary.conditions)] for label, own in _rows(summary).items()]
    yield Table(say("Accuracy by depth of turn"), [say("the user's turn"), *summary.conditions], rows)


def _charts(summary: Summary) -> list[Chart]:
    shown = main_conditions(summary)
    groups = {label: {name: own[name] for name in shown if name in own} for label, own in _rows(summary).items()}
    caption = say("Turn 3 is the reply to the user's third turn. Each depth has other items, which may be harder.")
    return side_by_side(summary, say("Accuracy by depth of turn"), {k: v for k, v in groups.items() if v}, caption)


SECTION = FIGURES_ONLY = Section(
    condition_keys={65: _json}, result_keys={25: _result_json}, tables={45: _tables}, charts={35: _charts}
)
