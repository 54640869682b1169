"""How well the cited intervals match the reference's."""

from collections.abc import Iterator

from otoscope.analysis.evidence import THRESHOLDS, EvidenceFigures, evidence_figures
from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.summary import Summary
from otoscope.report.charts.conditions import main_conditions
from otoscope.report.charts.forest import Chart, grouped_forest
from otoscope.report.figures import compact, count, with_interval
from otoscope.report.json_values import (
    Json,
    figure,
)
from otoscope.report.language import say
from otoscope.report.sections.base import Section, by_own_rules
from otoscope.report.tables import Table


def evidence_json(found: EvidenceFigures | None) -> Json:
    if found is None:
        return {}
    means = {"cg": found.cg, "bg": found.bg, "mean_iou": found.mean_iou}
    return {
        **{name: estimate.value for name, estimate in means.items()},
        **{f"{name}_ci95": list(estimate.ci95) for name, estimate in means.items()},
        "iou_at": {str(threshold): figure(estimate) for threshold, estimate in found.iou_at.items()},
        "evidence_n": found.cg.n,
        "bad_intervals": found.bad_intervals,
    }


def evidence_columns() -> list[str]:
    return ["C.G.", "B.G.", say("mean IoU"), *(f"IoU >= {threshold}" for threshold in THRESHOLDS), say("bad intervals")]


def evidence_cells(found: EvidenceFigures) -> list[str]:
    return [
        *map(compact, [found.cg, found.bg, found.mean_iou, *found.iou_at.values()]),
        str(found.bad_intervals),
    ]


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `cg`, `bg`, `mean_iou`: Where evidence was asked for: the means of `cg`, `bg` and `iou` in `results.jsonl`.
    - `cg_ci95`, `bg_ci95`, `mean_iou_ci95`, `evidence_n`: Their 95% confidence intervals, and how many items they rest
      on.
    - `iou_at.THRESHOLD` (estimate): The share of items that are correct and whose `iou` reaches the threshold.
    - `bad_intervals`: How many cited time intervals could not be used.
    """
    return evidence_json(summary.per_condition(evidence_figures).get(name))


def _tables(summary: Summary) -> Iterator[Table]:
    rows = [[name, *evidence_cells(found)] for name, found in summary.per_condition(evidence_figures).items()]
    yield Table(say("Evidence"), [say("condition"), *evidence_columns()], rows)


def _sentences(summary: Summary) -> Iterator[str]:
    if (lead := lead_condition(summary)) and (found := summary.per_condition(evidence_figures).get(lead)):
        yield say(
            "On the {items} with reference evidence, Acc is {accuracy}, C.G. {cg} and B.G. {bg}.",
            items=count(found.cg.n, "item"),
            accuracy=with_interval(found.accuracy),
            cg=with_interval(found.cg),
            bg=with_interval(found.bg),
        )


def _charts(summary: Summary) -> Iterator[Chart]:
    groups = {
        name: {"Acc": found.accuracy, "C.G.": found.cg, "B.G.": found.bg}
        for name in main_conditions(summary)
        if (found := summary.per_condition(evidence_figures).get(name))
    }
    if groups:
        caption = say("If C.G. or B.G. is far below Acc, the model answers correctly without citing the evidence.")
        yield grouped_forest(say("Acc against C.G. and B.G."), groups, caption=caption)


SECTION = FIGURES_ONLY = Section(
    condition_keys={90: _json},
    tables={20: _tables, 40: by_own_rules(_tables)},
    sentences={25: _sentences},
    overview_charts={15: _charts},
)
