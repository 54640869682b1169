"""How values are spread: a histogram of them all, and a box plot for each group."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence

from otoscope.analysis.suite_profile import Spread
from otoscope.report.charts import svg
from otoscope.report.charts.forest import Chart

_ROW, _BOX, _HEIGHT = 20, 10, 130
_MOST_BINS = 10
_LABEL = 130
"""The widest that a group's name is drawn."""


def histogram(title: str, values: Sequence[float], *, whole: bool = False, caption: str = "") -> Chart:
    """Each bar has its count. `whole` numbers get a bar each, if they are few."""
    each = whole and max(values) <= _MOST_BINS
    edges: Sequence[float] = range(1, int(max(values)) + 2) if each else _ticks(max(values), _MOST_BINS, whole)
    counts = Counter(min(bisect_right(edges, value), len(edges) - 1) - 1 for value in values)
    left, step = 14, (svg.WIDTH - 28) / (len(edges) - 1)
    floor, parts = _ROW + _HEIGHT, []
    for at, number in sorted(counts.items()):
        middle, height, width = left + step * (at + 0.5), max(1, _HEIGHT * number / max(counts.values())), min(step, 60)
        box = {"x": middle - width / 2 + 1, "y": floor - height, "width": width - 2, "height": height}
        parts.append(svg.element("rect", fill=svg.BLUE, rx=2, **box))
        parts.append(svg.text(middle, floor - height - 9, str(number), text_anchor="middle"))
    parts.append(svg.line(left, floor, svg.WIDTH - left, floor))
    for at, edge in enumerate(edges[:-1] if each else edges):
        parts.append(svg.text(left + step * (at + 0.5 * each), floor + 12, f"{edge:g}", text_anchor="middle"))
    return Chart(title, svg.document(title, floor + 22, parts), caption)


def box_plot(title: str, groups: Mapping[str, Spread], *, whole: bool = False, caption: str = "") -> Chart:
    """A line from the least to the most, a box over the middle half, and a mark at the median."""
    sizes = {label: f"n={spread.n}" for label, spread in groups.items()}
    room = min(_LABEL, max(map(svg.width, groups)))
    left, right = room + 10, svg.WIDTH - 12 - max(map(svg.width, sizes.values()))
    ticks = _ticks(max(spread.max for spread in groups.values()), 4, whole)
    scale, floor, parts = (right - left) / ticks[-1], _ROW * len(groups), []
    for tick in ticks:
        parts.append(svg.line(left + scale * tick, 0, left + scale * tick, floor, opacity=0.3))
        parts.append(svg.text(left + scale * tick, floor + 10, f"{tick:g}", text_anchor="middle"))
    for at, (label, spread) in enumerate(groups.items()):
        y = _ROW * (at + 0.5)
        low, q1, median, q3, high = (
            left + scale * x for x in (spread.min, spread.q1, spread.median, spread.q3, spread.max)
        )
        parts += [
            svg.text(0, y, label, room=room),
            svg.line(low, y, high, y, svg.BLUE),
            svg.element("rect", x=q1, y=y - _BOX / 2, width=q3 - q1, height=_BOX, fill=svg.BLUE, rx=2),
            svg.line(median, y - _BOX * 0.7, median, y + _BOX * 0.7, "currentColor", stroke_width=2),
            svg.text(svg.WIDTH, y, sizes[label], text_anchor="end"),
        ]
    return Chart(title, svg.document(title, floor + _ROW, parts), caption)


def _ticks(top: float, most: int, whole: bool) -> list[float]:
    """From 0 to `top` or beyond, in at most that many round steps.

    >>> _ticks(73, 4, False), _ticks(2, 4, True)
    ([0, 20, 40, 60, 80], [0, 1, 2])
    """
    least = max(top / most, 1 if whole else 0.001)
    unit = 10 ** math.floor(math.log10(least))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
    return [round(step * at, 9) for at in range(max(1, math.ceil(top / step)) + 1)]
