"""The flow of items from their outcome under `audio` to their verdicts."""

from collections import Counter
from itertools import accumulate

from otoscope.analysis.diagnosis import Verdict
from otoscope.analysis.intervals import proportion
from otoscope.analysis.summary import Summary
from otoscope.report.charts import svg
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import count
from otoscope.report.language import say, term

_COLOURS = {
    Verdict.SOLVED: svg.GREEN,
    Verdict.ACOUSTIC_GAIN: svg.TEAL,
    Verdict.NO_ANSWER: svg.GREY,
    Verdict.PERCEPTION: svg.RED,
    Verdict.PARALINGUISTIC: svg.BLUE,
    Verdict.UNDERSTANDING: svg.AMBER,
    Verdict.REASONING: svg.PURPLE,
}
"""In the order in which no two bands cross."""
_LEFT, _RIGHT, _NODE = 100, 192, 7
_ALL_ITEMS, _GAP, _LABEL = 100, 5, 16


def flow_chart(summary: Summary) -> Chart | None:
    judged = [
        (result, verdict)
        for result in summary.results
        if result.attempt.condition.name == "audio" and (verdict := summary.diagnoses[result.item.id].verdict)
    ]
    if not judged:
        return None
    bands = Counter((result.correct, verdict) for result, verdict in judged)
    sizes = {verdict: size for verdict in _COLOURS if (size := bands[True, verdict] + bands[False, verdict])}
    unit, clusters = _ALL_ITEMS / len(judged), [result.item.cluster for result, _ in judged]
    slots = [max(_LABEL, size * unit) for size in sizes.values()]
    *tops, height = accumulate((slot + _GAP for slot in slots), initial=float(_GAP))
    parts, arrivals = [], {}
    for (verdict, size), top, slot in zip(sizes.items(), tops, slots, strict=True):
        middle = top + slot / 2
        arrivals[verdict] = middle - size * unit / 2
        share = proportion([float(each is verdict) for _, each in judged], clusters)
        figure = "{:.0%} [{:.0f}, {:.0f}]".format(share.value, *(100 * end for end in share.ci95))
        parts += [
            _node(_RIGHT, arrivals[verdict], size * unit, _COLOURS[verdict]),
            svg.text(_RIGHT + 13, middle, f"{size} {term(verdict)}", font_weight="600"),
            svg.text(svg.WIDTH, middle, figure, text_anchor="end"),
        ]
    departure = (height - _ALL_ITEMS - _LABEL) / 2
    for right, name in ((True, say("right")), (False, say("not right"))):
        if not (size := sum(bands[right, verdict] for verdict in sizes)):
            continue
        parts.append(_node(_LEFT, departure, size * unit, svg.GREY))
        parts.append(svg.text(_LEFT - 5, departure + size * unit / 2, f"{size} {name}", text_anchor="end"))
        for verdict in sizes:
            if thickness := bands[right, verdict] * unit:
                parts.append(_band(departure, arrivals[verdict], thickness, _COLOURS[verdict]))
                departure += thickness
                arrivals[verdict] += thickness
        departure += _LABEL
    title = say("From audio to verdicts")
    caption = say(
        "{items} scored under both audio and oracle. One item's verdict is only a lead.",
        items=count(len(judged), "item"),
    )
    if "text_model" in summary.manifest.models:
        caption += say(" Another model answered the oracle, so these verdicts compare two models.")
    return Chart(title, svg.document(title, max(height, _ALL_ITEMS + 2 * _LABEL), parts), caption)


def _node(x: float, top: float, height: float, colour: str) -> str:
    return svg.element("rect", x=x, y=top, width=_NODE, height=max(height, 1), fill=colour)


def _band(start: float, end: float, thickness: float, colour: str) -> str:
    left, middle = _LEFT + _NODE, (_LEFT + _NODE + _RIGHT) / 2
    outline = (
        f"M{left} {start:.1f}C{middle} {start:.1f} {middle} {end:.1f} {_RIGHT} {end:.1f}v{thickness:.1f}"
        f"C{middle} {end + thickness:.1f} {middle} {start + thickness:.1f} {left} {start + thickness:.1f}z"
    )
    return svg.element("path", d=outline, fill=colour, opacity=0.4)
