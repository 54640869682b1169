"""One figure over a series of runs, as a line with intervals."""

import math
from collections.abc import Collection
from itertools import pairwise

from otoscope.report.charts import svg
from otoscope.report.charts.forest import Chart, Rows
from otoscope.report.figures import compact

_LEFT, _TOP, _HEIGHT = 62, 10, 160
_LABEL = 76
"""The room for a run's name, which stands at a slant."""
_MOST_LABELS = 15


def trend_chart(title: str, rows: Rows, *, falls: Collection[str], caption: str = "") -> Chart:
    """The axis spans the intervals, in whole tens of percent."""
    low = math.floor(10 * min(each.ci95[0] for each in rows.values()))
    high = max(low + 1, math.ceil(10 * max(each.ci95[1] for each in rows.values())))
    xs = {run: _LEFT + (svg.WIDTH - _LEFT) * (at + 0.5) / len(rows) for at, run in enumerate(rows)}

    def y(value: float) -> float:
        return _TOP + _HEIGHT * (high - 10 * value) / (high - low)

    parts = []
    for tick in (tenths / 10 for tenths in range(low, high + 1)):
        parts.append(svg.line(_LEFT, y(tick), svg.WIDTH, y(tick), opacity=0.25))
        parts.append(svg.text(_LEFT - 6, y(tick), f"{tick:.0%}", text_anchor="end", opacity=0.65))
    for before, run in pairwise(rows):
        colour = svg.RED if run in falls else svg.BLUE
        parts.append(svg.line(xs[before], y(rows[before].value), xs[run], y(rows[run].value), colour, stroke_width=1.5))
    every, foot = math.ceil(len(rows) / _MOST_LABELS), _TOP + _HEIGHT + 10
    for to_come, (run, estimate) in enumerate(reversed(list(rows.items()))):
        x, middle, colour = xs[run], y(estimate.value), svg.RED if run in falls else svg.BLUE
        tip = svg.element("title", svg.escaped(f"{run}: {compact(estimate)}"))
        parts.append(svg.line(x, y(estimate.ci95[0]), x, y(estimate.ci95[1]), colour, stroke_width=5, opacity=0.4))
        if run in falls:
            parts.append(svg.element("path", tip, d=f"M{x - 6:.1f} {middle - 5:.1f}h12l-6 11z", fill=colour))
        else:
            parts.append(svg.element("circle", tip, cx=x, cy=middle, r=4, fill=colour))
        if run in falls or to_come % every == 0:
            slant = f"rotate(-45 {x:.1f} {foot})"
            parts.append(svg.text(x, foot, _end_of(run), text_anchor="end", transform=slant))
    depth = min(_LABEL, max(map(svg.width, rows))) * math.sqrt(0.5)
    return Chart(title, svg.document(title, foot + depth + 14, parts), caption)


def _end_of(name: str) -> str:
    """Checkpoints differ in how their names end."""
    start = next(at for at in range(len(name) + 1) if svg.width(name[at:]) <= _LABEL)
    return f"…{name[start + 1 :]}" if start else name
