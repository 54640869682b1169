"""Items that flow from a few origins on the left to their destinations on the right."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from otoscope.analysis.intervals import Estimate
from otoscope.report.charts import svg
from otoscope.report.charts.forest import Chart

_LEFT, _RIGHT, _NODE = 104, 192, 7
_ALL_ITEMS, _GAP, _LABEL = 100, 5, 30


@dataclass(frozen=True)
class Destination:
    label: str
    colour: str
    share: Estimate
    counts: tuple[int, ...]
    """The items that come from each origin."""
    key: str
    """Of the page's filter that has those items."""


def flow_chart(title: str, origins: Sequence[str], destinations: Sequence[Destination], caption: str = "") -> Chart:
    sizes = [sum(each.counts) for each in destinations]
    unit = _ALL_ITEMS / sum(sizes)
    slots = [max(_LABEL, size * unit) for size in sizes]
    *tops, height = accumulate((slot + _GAP for slot in slots), initial=float(_GAP))
    parts, arrivals = [], []
    for each, size, top, slot in zip(destinations, sizes, tops, slots, strict=True):
        middle = top + slot / 2
        arrivals.append(middle - size * unit / 2)
        figure = "{:.0%} [{:.0f}, {:.0f}]".format(each.share.value, *(100 * end for end in each.share.ci95))
        label = (
            svg.text(_RIGHT + 13, middle - 7, f"{size} {each.label}", font_weight="600"),
            svg.text(_RIGHT + 13, middle + 7, figure),
        )
        parts += [_node(_RIGHT, arrivals[-1], size * unit, each.colour), svg.link(each.key, label)]
    departure = max(_GAP, (height - _ALL_ITEMS - _LABEL) / 2)
    for origin, name in enumerate(origins):
        if not (size := sum(each.counts[origin] for each in destinations)):
            continue
        parts.append(_node(_LEFT, departure, size * unit, svg.GREY))
        parts.append(svg.text(_LEFT - 5, departure + size * unit / 2, f"{size} {name}", text_anchor="end"))
        for at, each in enumerate(destinations):
            if thickness := each.counts[origin] * unit:
                parts.append(_band(departure, arrivals[at], thickness, each.colour))
                departure += thickness
                arrivals[at] += thickness
        departure += _LABEL
    return Chart(title, svg.document(title, max(height, _ALL_ITEMS + _LABEL + 3 * _GAP), parts), caption)


def _node(x: float, top: float, height: float, colour: str) -> str:
    return svg.element("rect", x=x, y=top, width=_NODE, height=max(height, 1), fill=colour)


def _band(start: float, end: float, thickness: float, colour: str) -> str:
    left, middle = _LEFT + _NODE, (_LEFT + _NODE + _RIGHT) / 2
    outline = (
        f"M{left} {start:.1f}C{middle} {start:.1f} {middle} {end:.1f} {_RIGHT} {end:.1f}v{thickness:.1f}"
        f"C{middle} {end + thickness:.1f} {middle} {start + thickness:.1f} {left} {start + thickness:.1f}z"
    )
    return svg.element("path", d=outline, fill=colour, opacity=0.4)
