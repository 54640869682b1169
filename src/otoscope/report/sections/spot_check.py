"""People's verdicts on a sample of replies."""

from collections.abc import Iterator

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.spot_check import spot_check_figures
from otoscope.analysis.summary import Summary
from otoscope.report.figures import compact, count
from otoscope.report.json_values import (
    Json,
    accuracy_json,
    figure,
)
from otoscope.report.language import say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary, name: str) -> Json:
    if not (checked := summary.per_condition(spot_check_figures).get(name)):
        return {}
    return {
        "spot_check": {
            "rules": accuracy_json(checked.rules_accuracy),
            **{key: figure(getattr(checked, key)) for key in ("satisfaction", "agreement", "shift")},
            **{key: list(getattr(checked, key)) for key in ("to_correct", "to_wrong", "reviewers")},
            "split": checked.split,
            "lapsed": checked.lapsed,
        }
    }


def _tables(summary: Summary) -> Iterator[Table]:
    corrected = summary.own.per_condition(accuracy)
    rows = [
        [name, *map(compact, (corrected.get(name), checked.rules_accuracy, checked.satisfaction, checked.agreement))]
        for name, checked in summary.own.per_condition(spot_check_figures).items()
    ]
    header = [say("as corrected"), say("by the rules alone"), say("satisfaction"), say("scorer's agreement")]
    yield Table(say("Spot check"), [say("condition"), *header], rows)


def _notes(summary: Summary, name: str) -> Iterator[str]:
    checked = summary.own.per_condition(spot_check_figures).get(name)
    if checked and (checked.to_correct or checked.to_wrong):
        yield say(
            "a spot check turned {up} right and {down} wrong in the figures by Otoscope's rules. "
            "Replies that no one checked keep the scorer's verdict.",
            up=len(checked.to_correct),
            down=len(checked.to_wrong),
        )
    if checked and checked.split:
        yield say("reviewers tie on {items}, where the scorer's verdict stands.", items=count(checked.split, "item"))
    if checked and checked.lapsed:
        yield say(
            "the spot check has lapsed on {items}, as the reply or the question changed; run otoscope review again.",
            items=count(checked.lapsed, "item"),
        )


SECTION = FIGURES_ONLY = Section(condition_keys={110: _json}, tables={160: _tables}, condition_notes={20: _notes})
