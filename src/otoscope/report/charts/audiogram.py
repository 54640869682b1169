"""Accuracy against noise, between the clean score and the blind one."""

import math

from otoscope.analysis.intervals import Estimate
from otoscope.analysis.robustness import Audiogram
from otoscope.report.charts import svg
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import compact
from otoscope.report.language import say
from otoscope.report.tables import threshold_of

_TOP, _BOTTOM, _AXIS = 10, 190, 38
_CLEAN, _FIRST, _LAST, _BLIND = 64, 122, 352, 410


def audiogram_chart(series: str, audiogram: Audiogram) -> Chart:
    """The noise grows to the right."""
    quietest, loudest = max(audiogram.levels), min(audiogram.levels)

    def x(snr: float) -> float:
        # What lies beyond the levels that were run is drawn just outside them.
        return min(_LAST + 16, max(_FIRST - 16, _FIRST + (_LAST - _FIRST) * (quietest - snr) / (quietest - loudest)))

    parts = []
    for step in range(5):
        parts.append(svg.line(_AXIS, _y(step / 4), svg.WIDTH, _y(step / 4), opacity=0.25))
        parts.append(
            svg.text(_AXIS - 5, _y(step / 4), f"{step / 4:.0%}", text_anchor="end", opacity=0.65, font_size=11)
        )
    n = audiogram.levels[quietest].n
    caption = say("Each point rests on the same items, n = {n}.", n=n)
    threshold, ends, clean, blind = audiogram.threshold, audiogram.threshold_ci95, audiogram.clean, audiogram.blind
    if threshold is not None and ends and clean and blind:
        half = _y((clean.value + blind.value) / 2)
        size = {"width": x(ends[0]) - x(ends[1]), "height": _BOTTOM - _TOP}
        parts.append(svg.element("rect", "", x=x(ends[1]), y=_TOP, fill=svg.AMBER, opacity=0.15, **size))
        parts.append(svg.line(_AXIS, half, svg.WIDTH, half, svg.AMBER, stroke_dasharray="4 4"))
        if math.isfinite(threshold):
            parts.append(svg.line(x(threshold), _TOP, x(threshold), _BOTTOM, svg.AMBER, stroke_width=2))
        caption += say(" The dashed line is half way from clean to blind, and the band is the threshold's interval.")
    curve = " ".join(f"{x(snr):.1f},{_y(estimate.value):.1f}" for snr, estimate in audiogram.levels.items())
    parts.append(svg.element("polyline", points=curve, fill="none", stroke=svg.BLUE, stroke_width=2))
    parts += [_point(x(snr), f"{snr:g}", estimate, svg.BLUE) for snr, estimate in audiogram.levels.items()]
    parts += [
        _point(at, name, each, svg.GREY)
        for at, name, each in ((_CLEAN, say("clean"), clean), (_BLIND, "blind", blind))
        if each
    ]
    parts.append(svg.text((_FIRST + _LAST) / 2, _BOTTOM + 30, say("SNR in dB"), text_anchor="middle", opacity=0.65))
    height = _BOTTOM + 42
    if located := threshold_of(audiogram):
        parts.append(svg.text(0, height + 8, say("Threshold: {threshold}", threshold=located), font_weight="600"))
        height += 20
    title = say("Audiogram of {series}", series=series)
    return Chart(title, svg.document(title, height, parts), caption)


def _y(share: float) -> float:
    return _BOTTOM - (_BOTTOM - _TOP) * share


def _point(x: float, name: str, estimate: Estimate, colour: str) -> str:
    low, high = map(_y, estimate.ci95)
    return (
        svg.line(x, low, x, high, colour, stroke_width=6, opacity=0.4)
        + svg.element(
            "circle", svg.element("title", compact(estimate)), cx=x, cy=_y(estimate.value), r=4.5, fill=colour
        )
        + svg.text(x, _BOTTOM + 13, name, text_anchor="middle")
    )
