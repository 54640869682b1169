"""Shares of the items as bars, each with its interval."""

from collections.abc import Mapping
from dataclasses import dataclass

from otoscope.analysis.intervals import Estimate
from otoscope.report.charts import svg
from otoscope.report.charts.forest import Chart

_ROW, _BAR = 28, 16


@dataclass(frozen=True)
class Bar:
    share: Estimate
    colour: str
    key: str
    """Of the page's filter that has its items."""


def points_chart(title: str, bars: Mapping[str, Bar], caption: str) -> Chart:
    """The figures are points."""
    figures = {
        label: "{:.0f} [{:.0f}, {:.0f}]".format(*(100 * x for x in (bar.share.value, *bar.share.ci95)))
        for label, bar in bars.items()
    }
    left, right = 12 + max(map(svg.width, bars)), svg.WIDTH - 10 - max(map(svg.width, figures.values()))
    scale = (right - left) / max(bar.share.ci95[1] for bar in bars.values())
    rows = []
    for at, (label, bar) in enumerate(bars.items()):
        y, (low, high) = _ROW * (at + 0.5), (left + scale * end for end in bar.share.ci95)
        length = scale * bar.share.value
        parts = [
            # So that the whole row can be clicked.
            svg.element("rect", y=y - _ROW / 2, width=svg.WIDTH, height=_ROW, opacity=0),
            svg.text(0, y, label),
            svg.element("rect", x=left, y=y - _BAR / 2, width=length, height=_BAR, fill=bar.colour, rx=2),
            svg.line(low, y, high, y, "currentColor", opacity=0.7),
            svg.text(svg.WIDTH, y, figures[label], text_anchor="end"),
        ]
        rows.append(svg.link(bar.key, parts))
    return Chart(title, svg.document(title, _ROW * len(bars), rows), caption)
