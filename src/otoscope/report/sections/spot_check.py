"""People's verdicts on a sample of replies."""

from collections.abc import Iterator

from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.spot_check import spot_check_figures
from otoscope.analysis.summary import Summary
from otoscope.report.figures import compact, count, with_interval
from otoscope.report.json_values import (
    Json,
    accuracy_json,
    figure,
)
from otoscope.report.language import say, term
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `spot_check`: After a spot check. `.rules`, `.scorer`, `.corrected` (accuracy) are by the scoring rules alone,
      with the grader, and as if people had judged every reply. `.agreement`, `.shift`, `.satisfaction` (estimate) are
      how often people agree with the score, their accuracy minus the score's, and how often they are satisfied.
      `.to_correct` and `.to_wrong` list the items that the `.reviewers` changed. `.split` counts ties, and `.lapsed`
      replies that have changed since.
    - `spot_check.by_basis.BASIS`: For each `basis`: its `.replies`, how many were `.checked` and at what `.rate`, and
      the `.agreement` (estimate).
    """
    if not (checked := summary.per_condition(spot_check_figures).get(name)):
        return {}
    return {
        "spot_check": {
            "rules": accuracy_json(checked.rules_accuracy),
            "scorer": accuracy_json(checked.scorer_accuracy),
            "corrected": accuracy_json(checked.corrected),
            "by_basis": {
                str(basis): {
                    "replies": each.replies,
                    "checked": each.checked,
                    "rate": each.checked / each.replies,
                    "agreement": figure(each.agreement),
                }
                for basis, each in checked.by_basis.items()
            },
            **{key: figure(getattr(checked, key)) for key in ("satisfaction", "agreement", "shift")},
            **{key: list(getattr(checked, key)) for key in ("to_correct", "to_wrong", "reviewers")},
            "split": checked.split,
            "lapsed": checked.lapsed,
        }
    }


def _tables(summary: Summary) -> Iterator[Table]:
    found = summary.own.per_condition(spot_check_figures)
    rows = [
        [name, *map(compact, (each.corrected, each.rules_accuracy, each.satisfaction, each.agreement))]
        for name, each in found.items()
    ]
    header = [
        say("corrected accuracy"),
        say("by the rules alone"),
        say("satisfaction"),
        say("agreement with the automatic score"),
    ]
    yield Table(say("Spot check"), [say("condition"), *header], rows)
    rows = [
        [name, term(basis), str(each.replies), str(each.checked), compact(each.agreement)]
        for name, checked in found.items()
        for basis, each in checked.by_basis.items()
    ]
    header = [say("condition"), say("basis"), say("replies"), say("checked"), say("agreement with the automatic score")]
    yield Table(say("Spot check by basis"), header, rows)


def _sentences(summary: Summary) -> Iterator[str]:
    found = summary.own.per_condition(spot_check_figures)
    for name in sorted(found, key=lambda name: name != lead_condition(summary)):
        if corrected := found[name].corrected:
            sentence = say(
                "People checked {n} of {total} replies under {condition}. "
                "Corrected for the scoring errors among those, accuracy is {figure}.",
                n=sum(each.checked for each in found[name].by_basis.values()),
                total=corrected.n,
                condition=name,
                figure=with_interval(corrected),
            )
            yield sentence + (say(" That is by Otoscope's scoring rules.") if summary.own_rules else "")
            return


def _notes(summary: Summary, name: str) -> Iterator[str]:
    checked = summary.own.per_condition(spot_check_figures).get(name)
    if checked and (checked.to_correct or checked.to_wrong):
        yield say(
            "a spot check changed {up} to correct and {down} to wrong in the figures by Otoscope's scoring rules. "
            "Replies that no one checked keep their automatic score.",
            up=len(checked.to_correct),
            down=len(checked.to_wrong),
        )
    if checked and checked.split:
        yield say("reviewers tie on {items}, so the automatic score is kept.", items=count(checked.split, "item"))
    if checked and checked.lapsed:
        yield say(
            "the spot check is out of date on {items}, as the reply or the question changed; run otoscope review "
            "again.",
            items=count(checked.lapsed, "item"),
        )


SECTION = FIGURES_ONLY = Section(
    condition_keys={110: _json},
    tables={160: _tables},
    sentences={26: _sentences},
    terminal_sentences={6: _sentences},
    condition_notes={20: _notes},
)
