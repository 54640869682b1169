"""Accuracy against noise, between the clean score and the blind one."""

import math
from collections.abc import Iterator

from otoscope.analysis.audiogram import Audiogram, audiograms
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.summary import Summary
from otoscope.report.charts import svg
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import compact, level
from otoscope.report.json_values import (
    Json,
    accuracy_json,
)
from otoscope.report.language import say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table

_TOP, _BOTTOM, _AXIS = 10, 190, 38
_CLEAN, _FIRST, _LAST, _BLIND = 56, 102, svg.WIDTH - 64, svg.WIDTH - 20


def _json(summary: Summary) -> Json:
    """Keys:
    - `audiograms.SERIES`: Accuracy against noise, where two or more levels were run. `.levels[]` (accuracy) has one
      entry for each level, with `.levels[].snr` in dB. `.clean`, `.blind` (accuracy) are on the same items.
      `.threshold` and `.threshold_ci95` give the level at which half of the accuracy above `blind` is lost.
      `.threshold_beyond` is `above` or `below` if that is outside the levels run.
    """
    return {"audiograms": {name: _series_json(each) for name, each in summary.figures(audiograms).items()}}


def _series_json(audiogram: Audiogram) -> Json:
    def finite(level: float | None) -> float | None:
        return level if level is not None and math.isfinite(level) else None

    return {
        "levels": [{"snr": snr} | accuracy_json(estimate) for snr, estimate in audiogram.levels.items()],
        "clean": accuracy_json(audiogram.clean),
        "blind": accuracy_json(audiogram.blind),
        "threshold": finite(audiogram.threshold),
        "threshold_ci95": audiogram.threshold_ci95 and list(map(finite, audiogram.threshold_ci95)),
        "threshold_beyond": {math.inf: "above", -math.inf: "below"}.get(audiogram.threshold or 0),
    }


def _tables(summary: Summary) -> Iterator[Table]:
    rows = []
    for name, audiogram in summary.figures(audiograms).items():
        rows += [[name, f"{snr:g} dB", compact(estimate)] for snr, estimate in audiogram.levels.items()]
        half = _threshold(audiogram) or say(
            "needs a run of blind and of the condition without noise, which must score higher"
        )
        rows.append([name, say("half lost at"), half])
    yield Table(say("Audiogram"), [say("series"), "SNR", say("accuracy")], rows)


def _threshold(audiogram: Audiogram) -> str | None:
    """With its interval."""
    if audiogram.threshold is None or audiogram.threshold_ci95 is None:
        return None
    return "{} [{}, {}]".format(
        *(level(snr, audiogram.levels) for snr in (audiogram.threshold, *audiogram.threshold_ci95))
    )


def _sentences(summary: Summary) -> Iterator[str]:
    for name, audiogram in summary.figures(audiograms).items():
        ends = audiogram.threshold_ci95
        if ends is None:
            yield say(
                "The audiogram of {series} has no threshold: that needs a run of blind and of the condition without "
                "noise, which must score higher.",
                series=name,
            )
        elif ends == (-math.inf, math.inf):
            yield say(
                "These items do not locate the noise level at which {series} loses half of its lead over blind.",
                series=name,
            )
        else:
            yield say(
                "Under {series}, the SNR at which half of the clean accuracy above blind is lost is {threshold}.",
                series=name,
                threshold=_threshold(audiogram),
            )


def _charts(summary: Summary) -> list[Chart]:
    return [_chart(name, audiogram) for name, audiogram in summary.figures(audiograms).items()]


def _chart(series: str, audiogram: Audiogram) -> Chart:
    """The noise grows to the right."""
    quietest, loudest = max(audiogram.levels), min(audiogram.levels)

    def x(snr: float) -> float:
        # What lies beyond the levels that were run is drawn just outside them.
        return min(_LAST + 16, max(_FIRST - 16, _FIRST + (_LAST - _FIRST) * (quietest - snr) / (quietest - loudest)))

    parts = []
    for step in range(5):
        parts.append(svg.line(_AXIS, _y(step / 4), svg.WIDTH, _y(step / 4), opacity=0.25))
        parts.append(svg.text(_AXIS - 4, _y(step / 4), f"{step / 4:.0%}", text_anchor="end", opacity=0.65))
    n = audiogram.levels[quietest].n
    caption = say("Each point uses the same items, n = {n}.", n=n)
    threshold, ends, clean, blind = audiogram.threshold, audiogram.threshold_ci95, audiogram.clean, audiogram.blind
    if threshold is not None and ends and clean and blind:
        half = _y((clean.value + blind.value) / 2)
        size = {"width": x(ends[0]) - x(ends[1]), "height": _BOTTOM - _TOP}
        parts.append(svg.element("rect", "", x=x(ends[1]), y=_TOP, fill=svg.AMBER, opacity=0.15, **size))
        parts.append(svg.line(_AXIS, half, svg.WIDTH, half, svg.AMBER, stroke_dasharray="4 4"))
        if math.isfinite(threshold):
            parts.append(svg.line(x(threshold), _TOP, x(threshold), _BOTTOM, svg.AMBER, stroke_width=2))
        caption += say(
            " The dashed line is half way from clean to blind, and the band is the threshold's confidence interval."
        )
    curve = " ".join(f"{x(snr):.1f},{_y(estimate.value):.1f}" for snr, estimate in audiogram.levels.items())
    parts.append(svg.element("polyline", points=curve, fill="none", stroke=svg.BLUE, stroke_width=2))
    free = 0.0
    for snr in sorted(audiogram.levels, reverse=True):
        # Of levels that lie close together only the first is named. Each is named under the pointer.
        reach = svg.width(name := f"{snr:g}") / 2 + 2
        if named := x(snr) - reach >= free:
            free = x(snr) + reach
        parts.append(_point(x(snr), name, audiogram.levels[snr], svg.BLUE, named=named))
    parts += [
        _point(at, name, each, svg.GREY)
        for at, name, each in ((_CLEAN, say("clean"), clean), (_BLIND, "blind", blind))
        if each
    ]
    parts.append(svg.text((_FIRST + _LAST) / 2, _BOTTOM + 30, say("SNR in dB"), text_anchor="middle", opacity=0.65))
    height = _BOTTOM + 42
    if located := _threshold(audiogram):
        caption = f"{say('Threshold: {threshold}.', threshold=located)} {caption}"
    title = say("Audiogram of {series}", series=series)
    return Chart(title, svg.document(title, height, parts), caption)


def _y(share: float) -> float:
    return _BOTTOM - (_BOTTOM - _TOP) * share


def _point(x: float, name: str, estimate: Estimate, colour: str, *, named: bool = True) -> str:
    low, high = map(_y, estimate.ci95)
    title = svg.element("title", svg.escaped(f"{name}: {compact(estimate)}"))
    return (
        svg.line(x, low, x, high, colour, stroke_width=6, opacity=0.4)
        + svg.element("circle", title, cx=x, cy=_y(estimate.value), r=4.5, fill=colour)
        + svg.text(x, _BOTTOM + 13, name, text_anchor="middle") * named
    )


SECTION = FIGURES_ONLY = Section(
    figure_keys={40: _json}, tables={120: _tables}, sentences={70: _sentences}, overview_charts={8: _charts}
)
