"""Estimates with their intervals as a forest plot, which is what most charts are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from otoscope.analysis.intervals import Estimate
from otoscope.report.charts import svg
from otoscope.report.figures import compact

Rows = Mapping[str, Estimate]

_ROW = 20
_NARROWEST_PLOT = 100


@dataclass(frozen=True)
class Chart:
    title: str
    svg: str
    """A whole SVG document, which can also stand inside a page."""
    caption: str = ""


def forest(title: str, rows: Rows, *, differences: bool = False, caption: str = "") -> Chart:
    """A point and its interval for each label: shares from 0 to 100%, or `differences` in points about zero."""
    return grouped_forest(title, {"": rows}, differences=differences, caption=caption, colours={})


def grouped_forest(
    title: str,
    groups: Mapping[str, Rows],
    *,
    differences: bool = False,
    caption: str = "",
    colours: Mapping[str, str] | None = None,
) -> Chart:
    """The same under headings. A label has one colour in every group."""
    labels = list(dict.fromkeys(label for rows in groups.values() for label in rows))
    estimates = [estimate for rows in groups.values() for estimate in rows.values()]
    if colours is None:
        colours = dict(zip(labels, svg.COLOURS, strict=False))
    figure = signed if differences else compact
    ticks = _ticks(estimates, differences)
    left = 14 + max(map(svg.width, labels), default=0)
    right = svg.WIDTH - 12 - max((svg.width(figure(estimate)) for estimate in estimates), default=0)
    # If one label leaves too little room beside it, all go above their bars.
    if above := right - left < _NARROWEST_PLOT:
        left = 14

    def x(value: float) -> float:
        return left + (right - left) * (value - ticks[0]) / (ticks[-1] - ticks[0])

    parts, y = [], 0.0
    for heading, rows in groups.items():
        if heading and rows:
            parts.append(svg.text(0, y + 15, heading, font_weight="600"))
            y += _ROW + 5
        for label, estimate in rows.items():
            parts.append(svg.text(0, y + _ROW / 2 + 2 * above, label))
            y += (_ROW - 2) * above
            middle, colour, (low, high) = y + _ROW / 2, colours.get(label, svg.BLUE), estimate.ci95
            for tick in ticks:
                parts.append(svg.line(x(tick), y, x(tick), y + _ROW, opacity=0.9 if differences and not tick else 0.25))
            parts += [
                svg.line(x(low), middle, x(high), middle, colour, stroke_width=6, opacity=0.4),
                svg.element("circle", cx=x(estimate.value), cy=middle, r=4.5, fill=colour),
                svg.text(svg.WIDTH, middle, figure(estimate), text_anchor="end"),
            ]
            y += _ROW
    for tick in ticks[::2]:
        name = (f"{100 * tick:+z.0f}" if tick else "0") if differences else f"{tick:.0%}"
        parts.append(svg.text(x(tick), y + 11, name, text_anchor="middle", opacity=0.65))
    return Chart(title, svg.document(title, y + 22, parts), caption)


def _ticks(estimates: Iterable[Estimate], differences: bool) -> list[float]:
    reach = max((abs(end) for estimate in estimates for end in estimate.ci95), default=0)
    if not differences:
        # An error rate can pass 100%.
        return [max(1.0, reach) * step / 4 for step in range(5)]
    limit = next((limit for limit in (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0) if reach <= limit), reach)
    return [limit * step / 2 for step in range(-2, 3)]


def signed(gap: Estimate) -> str:
    # With whole points, an interval that barely excludes zero would seem to touch it.
    return "{} [{}, {}] n={}".format(*(f"{100 * each:+z.1f}" for each in (gap.value, *gap.ci95)), gap.n)
