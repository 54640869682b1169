"""Accuracy against what it costs, a point for each run."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from otoscope.analysis.intervals import Estimate
from otoscope.report.charts import svg
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import percent

_LEFT, _RIGHT, _TOP, _BOTTOM, _ROW = 40, svg.WIDTH - 30, 10, 170, 18


@dataclass(frozen=True)
class Point:
    amount: float
    accuracy: Estimate
    colour: str


def scatter(title: str, points: Mapping[str, Point], axis: str, caption: str) -> Chart:
    """Points may lie on one another, so each has only a number, and its name and figures stand below."""
    reach = max(point.amount for point in points.values()) or 1.0

    def x(amount: float) -> float:
        return _LEFT + 10 + (_RIGHT - _LEFT - 10) * amount / reach

    def y(share: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * share

    def dot(number: int, across: float, down: float, colour: str) -> list[str]:
        digits = svg.text(across, down, str(number), text_anchor="middle", fill="#fff", font_weight="600")
        return [svg.element("circle", cx=across, cy=down, r=8, fill=colour), digits]

    parts, dots = [], []
    for step in range(5):
        parts.append(svg.line(_LEFT, y(step / 4), svg.WIDTH, y(step / 4), opacity=0.25))
        parts.append(svg.text(_LEFT - 4, y(step / 4), f"{step / 4:.0%}", text_anchor="end", opacity=0.65))
    for amount in (0, reach / 2, reach):
        parts.append(svg.text(x(amount), _BOTTOM + 16, three_digits(amount), text_anchor="middle", opacity=0.65))
    parts.append(svg.text((_LEFT + _RIGHT) / 2, _BOTTOM + 32, axis, text_anchor="middle", opacity=0.65))
    row = _BOTTOM + 38
    for number, (name, point) in enumerate(points.items(), 1):
        at, (low, high), row = x(point.amount), point.accuracy.ci95, row + _ROW
        figures = f"{percent(point.accuracy)} n={point.accuracy.n}, {three_digits(point.amount)}"
        parts += [
            svg.line(at, y(low), at, y(high), point.colour, stroke_width=5, opacity=0.4),
            *dot(number, 8, row, point.colour),
            svg.text(22, row, name, room=svg.WIDTH - 30 - svg.width(figures)),
            svg.text(svg.WIDTH, row, figures, text_anchor="end"),
        ]
        dots += dot(number, at, y(point.accuracy.value), point.colour)
    return Chart(title, svg.document(title, row + _ROW, [*parts, *dots]), caption)


def three_digits(amount: float) -> str:
    """Without an exponent.

    >>> three_digits(1234.5), three_digits(0.00002)
    ('1230', '0.00002')
    """
    return f"{Decimal(f'{amount:.3g}'):f}"
