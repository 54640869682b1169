"""Which ways of pointing at a speaker are harder, on the same facts."""

from collections.abc import Iterator

from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.schemes import scheme_contrasts
from otoscope.analysis.summary import Summary
from otoscope.report.charts.conditions import main_conditions
from otoscope.report.charts.forest import Chart, grouped_forest
from otoscope.report.figures import points
from otoscope.report.json_values import (
    Json,
    differences_json,
)
from otoscope.report.language import say, term
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `schemes.PAIR` (estimate): The difference in accuracy between two values of the tag `scheme`, on the same facts.
    """
    gaps = summary.per_condition(scheme_contrasts)[name]
    return {"schemes": differences_json(gaps)} if gaps else {}


def _tables(summary: Summary) -> Iterator[Table]:
    rows = [
        [name, f"{term(first)} - {term(second)}", points(gap)]
        for name, gaps in summary.per_condition(scheme_contrasts).items()
        for (first, second), gap in gaps.items()
    ]
    yield Table(
        say("Schemes on the same facts"), [say("condition"), say("schemes"), say("difference and 95% interval")], rows
    )


def _sentences(summary: Summary) -> Iterator[str]:
    lead, found = lead_condition(summary), summary.per_condition(scheme_contrasts)
    gaps = [(name, pair, gap) for name, each in found.items() for pair, gap in each.items()]
    if clear := [each for each in gaps if each[2].decided_among(len(gaps))]:
        name, (first, second), gap = max(clear, key=lambda each: (each[0] == lead, abs(each[2].value)))
        harder, easier = (first, second) if gap.value < 0 else (second, first)
        low, high = sorted(100 * abs(end) for end in gap.ci95)
        yield say(
            "Under the {condition} condition, the same facts are harder with {harder} than with {easier}, by "
            "{gap:.1f} points [{low:.1f}, {high:.1f}], n = {n}.",
            condition=name,
            harder=term(harder),
            easier=term(easier),
            gap=100 * abs(gap.value),
            low=low,
            high=high,
            n=gap.n,
        )
    elif gaps:
        yield say("On the same facts, no scheme is shown to be harder than another, given the number of comparisons.")


def _charts(summary: Summary) -> Iterator[Chart]:
    groups = {
        name: {f"{term(first)} - {term(second)}": gap for (first, second), gap in schemes.items()}
        for name in main_conditions(summary)
        if (schemes := summary.per_condition(scheme_contrasts)[name])
    }
    if groups:
        caption = say(
            "In points, on the facts asked both ways. The confidence intervals are not corrected for multiple "
            "comparisons."
        )
        yield grouped_forest(say("Schemes on the same facts"), groups, differences=True, caption=caption, colours={})


SECTION = FIGURES_ONLY = Section(
    condition_keys={130: _json}, tables={90: _tables}, sentences={80: _sentences}, charts={60: _charts}
)
