"""Accuracy by tag and by layer, and the weighted total of the dimensions."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from otoscope.analysis.accuracy import grouped
from otoscope.analysis.breakdowns import (
    Breakdown,
    TagFigures,
    breakdowns,
    clearest_gap,
    dimension_weights,
    impersonal_tags,
    reported_tags,
    totalled,
)
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.summary import Summary
from otoscope.report.charts.conditions import main_conditions, side_by_side
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import compact, count, with_interval
from otoscope.report.json_values import (
    Json,
    accuracy_json,
)
from otoscope.report.language import say, term
from otoscope.report.sections.base import Section
from otoscope.report.sections.evidence import evidence_cells, evidence_columns, evidence_json
from otoscope.report.tables import Table

_Select = Callable[[Breakdown], Mapping[str, TagFigures]]
_Tags = Callable[[Summary], list[str]]


def _by(tag: str) -> _Select:
    return lambda found: found.by.get(tag, {})


def _layers(found: Breakdown) -> Mapping[str, TagFigures]:
    return found.layers


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `by.TAG.VALUE`, `layers.LAYER` (accuracy): For each value of a tag, and for each group of dimensions. Where
      evidence was asked for, they also have each `.KEY` (object) from `cg` to `bad_intervals` below.
    - `weighted_total` (accuracy): The weighted mean of the dimensions' accuracies, on the items that every condition
      scored.
    """

    def values(groups: Mapping[str, TagFigures]) -> Json:
        return {value: accuracy_json(each.accuracy) | evidence_json(each.evidence) for value, each in groups.items()}

    found = summary.figures(breakdowns)[name]
    return {
        "by": {tag: values(groups) for tag, groups in found.by.items()},
        "layers": values(found.layers),
        "weighted_total": found.weighted_total and accuracy_json(found.weighted_total),
    }


def _weights_json(summary: Summary) -> Json:
    """Keys:
    - `weights.DIMENSION`: The weight of each dimension in `weighted_total`.
    """
    return {"weights": summary.figures(dimension_weights)}


def _headline_tags(summary: Summary) -> list[str]:
    """The tags that the three methods report by, and those that the user asked for."""
    tags = ["dimension", "level", "capability", "tier"]
    if "tier" in summary.figures(reported_tags):
        tags += ["task", "language", "tier/scheme"]
    return list(dict.fromkeys([*tags, *summary.manifest.by]))


def _tables(summary: Summary, tags: _Tags = reported_tags) -> Iterator[Table]:
    for tag in filter(summary.figures(tags).__contains__, _headline_tags(summary)):
        table = _by_tag(summary, tag)
        if len(table.rows) > 1 or tag in summary.manifest.by:
            yield table


def _page_tables(summary: Summary, tags: _Tags = reported_tags) -> Iterator[Table]:
    shown = [tag for tag in _headline_tags(summary) if tag in summary.figures(tags)]
    others = [tag for tag in summary.figures(tags) if tag not in shown]
    yield _table(summary, say("By layer"), say("layer"), _layers, _layer_name)
    yield from (_by_tag(summary, tag) for tag in others)
    yield from (_evidence_by(summary, tag) for tag in [*shown, *others])


def _by_tag(summary: Summary, tag: str) -> Table:
    if tag != "dimension":
        return _table(summary, say("By {tag}", tag=term(tag)), term(tag), _by(tag))
    table = _table(summary, say("By dimension"), term(tag), _by(tag), partial(_dimension_name, summary))
    if table.rows:
        totals = (compact(found.weighted_total) for found in summary.figures(breakdowns).values())
        table.rows.append([say("weighted total"), *totals])
    return table


def _dimension_name(summary: Summary, dimension: str) -> str:
    """With its weight, where the weights differ."""
    weights = summary.figures(dimension_weights)
    return term(dimension) + (f" (x{weights[dimension]:g})" if len(set(weights.values())) > 1 else "")


def _layer_name(layer: str) -> str:
    """The layers' own names are also those of verdicts, where they mean something else."""
    return {
        "perception": say("questions on what is said"),
        "understanding": say("questions on what is meant"),
        "reasoning": say("questions on what follows"),
    }[layer]


def _table(summary: Summary, title: str, noun: str, select: _Select, label: Callable[[str], str] = term) -> Table:
    columns = list(map(select, summary.figures(breakdowns).values()))
    rows = [
        [label(value), *(compact(own[value].accuracy if value in own else None) for own in columns)]
        for value in dict.fromkeys(value for own in columns for value in own)
    ]
    return Table(title, [noun, *summary.conditions], rows)


def _evidence_by(summary: Summary, tag: str) -> Table:
    rows = [
        [name, term(value), *evidence_cells(group.evidence)]
        for name, found in summary.figures(breakdowns).items()
        for value, group in found.by.get(tag, {}).items()
        if group.evidence
    ]
    return Table(say("Evidence by {tag}", tag=term(tag)), [say("condition"), term(tag), *evidence_columns()], rows)


def _sentences(summary: Summary) -> Iterator[str]:
    if (lead := lead_condition(summary)) is None:
        return
    groups = summary.figures(breakdowns)[lead].by.get("dimension", {})
    ranked = sorted(groups.items(), key=lambda pair: pair[1].accuracy.value)
    if len(ranked) < 2 or ranked[0][1].accuracy.value == ranked[-1][1].accuracy.value:
        return
    (weak, low), (strong, high) = ((term(name), group.accuracy) for name, group in (ranked[0], ranked[-1]))
    sentence = say(
        "By dimension, {condition} ranges from {low} in {weak} to {high} in {strong}.",
        condition=lead,
        low=with_interval(low),
        weak=weak,
        high=with_interval(high),
        strong=strong,
    )
    if gap := clearest_gap(grouped(summary.columns[lead], "dimension")):
        yield sentence + say(
            " It is significantly lower in {weak} than in {strong}, allowing for the number of dimensions.",
            weak=term(gap[0]),
            strong=term(gap[1]),
        )
    else:
        yield sentence + say(" Among {n} dimensions, this order may be chance.", n=len(ranked))


def _notes(summary: Summary) -> Iterator[str]:
    if left_out := summary.figures(totalled).left_out:
        yield say(
            "The weighted totals use only the items that every condition scored, so they leave out {items}.",
            items=count(left_out, "item"),
        )


def _chart_rows(
    summary: Summary, select: _Select, label: Callable[[str], str] = term
) -> dict[str, dict[str, Estimate]]:
    groups: dict[str, dict[str, Estimate]] = {}
    for name in main_conditions(summary):
        for value, group in select(summary.figures(breakdowns)[name]).items():
            groups.setdefault(label(value), {})[name] = group.accuracy
    return groups


def _dimension_charts(summary: Summary) -> list[Chart]:
    found, groups = (
        summary.figures(breakdowns),
        _chart_rows(summary, _by("dimension"), partial(_dimension_name, summary)),
    )
    if groups:
        totals = {name: total for name in main_conditions(summary) if (total := found[name].weighted_total)}
        groups[say("weighted total")] = totals
    return side_by_side(summary, say("Dimensions and their weighted total"), groups)


def _layer_charts(summary: Summary) -> list[Chart]:
    caption = say("Accuracy by what a question tests, whatever the reason for a failure.")
    return side_by_side(summary, say("The three layers"), _chart_rows(summary, _layers, _layer_name), caption)


def _scheme_charts(summary: Summary) -> list[Chart]:
    return side_by_side(summary, say("Ways of pointing at a speaker"), _chart_rows(summary, _by("scheme")))


SECTION = Section(
    run_keys={20: _weights_json},
    condition_keys={40: _json},
    tables={70: _tables},
    page_tables={10: _page_tables},
    sentences={40: _sentences},
    notes={25: _notes},
    charts={10: _dimension_charts, 30: _layer_charts, 50: _scheme_charts},
)
FIGURES_ONLY = replace(
    SECTION,
    tables={70: partial(_tables, tags=impersonal_tags)},
    page_tables={10: partial(_page_tables, tags=impersonal_tags)},
)
