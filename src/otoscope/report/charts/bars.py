"""Shares of the items as bars, each with its interval."""

from collections.abc import Mapping

from otoscope.analysis.intervals import Estimate
from otoscope.report.charts import svg
from otoscope.report.charts.forest import Chart

_ROW, _BAR = 28, 16


def points_chart(title: str, rows: Mapping[str, tuple[Estimate, str]], caption: str) -> Chart:
    """Each row has its estimate and its colour. The figures are points."""
    figures = {
        label: "{:.0f} [{:.0f}, {:.0f}]".format(*(100 * x for x in (each.value, *each.ci95)))
        for label, (each, _) in rows.items()
    }
    left, right = 12 + max(map(svg.width, rows)), svg.WIDTH - 10 - max(map(svg.width, figures.values()))
    scale = (right - left) / max(each.ci95[1] for each, _ in rows.values())
    parts = []
    for at, (label, (each, colour)) in enumerate(rows.items()):
        y, (low, high) = _ROW * (at + 0.5), (left + scale * end for end in each.ci95)
        parts += [
            svg.text(0, y, label),
            svg.element("rect", x=left, y=y - _BAR / 2, width=scale * each.value, height=_BAR, fill=colour, rx=2),
            svg.line(low, y, high, y, "currentColor", opacity=0.7),
            svg.text(svg.WIDTH, y, figures[label], text_anchor="end"),
        ]
    return Chart(title, svg.document(title, _ROW * len(rows), parts), caption)
