"""How far accuracy moves with the prompt, and between repeats."""

from collections.abc import Iterator

from otoscope.analysis.stability import stability
from otoscope.analysis.summary import Summary
from otoscope.report.figures import compact, points
from otoscope.report.json_values import (
    Json,
    accuracies_json,
    figures,
)
from otoscope.report.language import say, term
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `stability`: With several prompts or repeats. `.variants.VARIANT` (accuracy) has each one's figure, and
      `.against_headline.VARIANT` (estimate) its difference from the first. `.spread` is the highest minus the lowest.
      `.unstable` lists the items that are correct in only some.
    """
    if not (found := summary.figures(stability).get(name)):
        return {}
    return {
        "stability": {
            "variants": accuracies_json(found.accuracy),
            "against_headline": figures(found.against_headline),
            "spread": found.spread,
            "unstable": list(found.unstable),
        }
    }


def _tables(summary: Summary) -> Iterator[Table]:
    rows = []
    for name, found in summary.figures(stability).items():
        for variant, estimate in found.accuracy.items():
            gap = found.against_headline.get(variant)
            rows.append([name, term(variant), compact(estimate), points(gap) if gap else ""])
        spread = say("{value} points", value=f"{100 * found.spread:.1f}")
        rows.append([name, say("spread"), spread, say("items that changed: {n}", n=len(found.unstable))])
    header = [say("condition"), say("variant"), say("accuracy"), say("against the headline")]
    yield Table(say("Prompts and repeats"), header, rows)


SECTION = FIGURES_ONLY = Section(condition_keys={160: _json}, tables={140: _tables})
