"""The charts of a run, each only where the run has its data."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.condition import ConditionSummary, Group
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.speakers import error_shares
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.report.charts import svg
from otoscope.report.charts.audiogram import audiogram_chart
from otoscope.report.charts.flow import flow_chart
from otoscope.report.charts.forest import Chart, forest, grouped_forest
from otoscope.report.language import say, term
from otoscope.report.opening import lead_condition
from otoscope.report.tables import dimension_name

_Groups = dict[str, dict[str, Estimate]]


def overview_charts(summary: Summary) -> list[Chart]:
    """Those that stand beside the opening sentences."""
    return [chart for chart in (_conditions(summary), flow_chart(summary.own_rules or summary)) if chart]


def detail_charts(summary: Summary) -> list[Chart]:
    def side_by_side(title: str, groups: _Groups, caption: str = "") -> list[Chart]:
        return [grouped_forest(title, groups, caption=caption, colours=_colours(summary))] if groups else []

    return [
        *side_by_side(say("Dimensions and their weighted total"), _dimensions(summary)),
        *_differences(summary),
        *side_by_side(say("The three layers"), _by_group(summary, lambda each: each.layers)),
        *(audiogram_chart(name, audiogram) for name, audiogram in summary.audiograms.items()),
        *side_by_side(say("Ways of pointing at a speaker"), _by_group(summary, lambda each: each.by.get("scheme", {}))),
        *_scheme_gaps(summary),
        *side_by_side(say("Kinds of error"), _error_kinds(summary), say("Shares of the replies that were not right.")),
        *_evidence(summary),
        *_position_bias(summary),
    ]


def _colours(summary: Summary) -> dict[str, str]:
    """The conditions that breakdowns show side by side. More would crowd a chart, and the tables have them all."""
    lead = lead_condition(summary)
    scored = [name for name, condition in summary.conditions.items() if condition.accuracy]
    plain = [name for name in scored if "@" not in name and name != "blind"]
    return dict(zip(dict.fromkeys([lead, *plain] if lead else []), svg.COLOURS, strict=False))


def _conditions(summary: Summary) -> Chart | None:
    rows = {name: condition.accuracy for name, condition in summary.conditions.items() if condition.accuracy}
    shows = {
        "audio": say("audio: the sound."),
        "oracle": say("oracle: the reference transcript."),
        "asr": say("asr: a recogniser's transcript."),
        "blind": say("blind: the question alone."),
        "video": say("video: the picture alone."),
        "av": say("av: picture and sound."),
    }
    caption = " ".join([say("Bars are 95% intervals."), *(shows[name] for name in rows if name in shows)])
    colours = dict.fromkeys(rows, svg.GREY) | _colours(summary)
    return grouped_forest(say("Accuracy by condition"), {"": rows}, caption=caption, colours=colours) if rows else None


def _differences(summary: Summary) -> Iterator[Chart]:
    rows: dict[str, Estimate] = {"Delta-Oracle": summary.delta_oracle} if summary.delta_oracle else {}
    rows |= {f"{first} - {second}": gap for (first, second), gap in summary.contrasts.items()}
    caption = say("In points, on the items scored in both. The intervals are not corrected for their number.")
    if summary.delta_oracle:
        caption += say(" Delta-Oracle is audio less oracle.")
    if rows:
        yield forest(say("Paired differences"), rows, differences=True, caption=caption)


def _by_group(
    summary: Summary, groups_of: Callable[[ConditionSummary], Mapping[str, Group]], label: Callable[[str], str] = term
) -> _Groups:
    groups: _Groups = {}
    for name in _colours(summary):
        for value, group in groups_of(summary.conditions[name]).items():
            groups.setdefault(label(value), {})[name] = group.accuracy
    return groups


def _dimensions(summary: Summary) -> _Groups:
    groups = _by_group(summary, lambda each: each.by.get("dimension", {}), partial(dimension_name, summary))
    totals = {name: total for name in _colours(summary) if (total := summary.conditions[name].weighted_total)}
    return groups and groups | {say("weighted total"): totals}


def _scheme_gaps(summary: Summary) -> Iterator[Chart]:
    groups = {
        name: {f"{term(first)} - {term(second)}": gap for (first, second), gap in schemes.items()}
        for name in _colours(summary)
        if (schemes := summary.conditions[name].schemes)
    }
    if groups:
        caption = say("In points, on the facts asked both ways. The intervals are not corrected for their number.")
        yield grouped_forest(say("Schemes on the same facts"), groups, differences=True, caption=caption, colours={})


def _under(summary: Summary, name: str) -> list[Result]:
    return [result for result in summary.results if result.attempt.condition.name == name]


def _error_kinds(summary: Summary) -> _Groups:
    shares = {name: error_shares(_under(summary, name)) for name in _colours(summary)}
    # A kind that the suite never labels would read as a mistake that the model never makes.
    kinds = dict.fromkeys(kind for own in shares.values() for kind, share in own.items() if share.value)
    if kinds.keys() <= {"other"}:
        return {}
    names = {"other": say("not labelled"), "format": say("no usable answer"), "unknown": say("does not know")}
    return {
        names.get(kind) or term(kind): {name: own[kind] for name, own in shares.items() if kind in own}
        for kind in kinds
    }


def _evidence(summary: Summary) -> Iterator[Chart]:
    groups = {}
    for name in _colours(summary):
        grounded = accuracy(result for result in _under(summary, name) if result.score.grounding)
        if (evidence := summary.conditions[name].evidence) and grounded:
            groups[name] = {"Acc": grounded, "C.G.": evidence.cg, "B.G.": evidence.bg}
    if groups:
        caption = say(
            "All three on the items with reference evidence. C.G. credits a right answer with the share of the "
            "reference intervals that it cites, and B.G. with its lowest modality's IoU."
        )
        yield grouped_forest(say("Acc against C.G. and B.G."), groups, caption=caption)


def _position_bias(summary: Summary) -> Iterator[Chart]:
    for name, condition in summary.conditions.items():
        if bias := condition.position_bias:
            groups = {say("picked"): bias.picked, say("accuracy when right there"): bias.accuracy}
            caption = say(
                "Every option visits every place, so a model without bias picks no place more than its share."
            )
            yield grouped_forest(
                say("Position bias under {condition}", condition=name), groups, caption=caption, colours={}
            )
