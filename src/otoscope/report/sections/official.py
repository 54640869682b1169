"""Where a benchmark's official rule and Otoscope's differ."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from otoscope.analysis.official import benchmark_figures, departures, disagreements
from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.summary import Summary
from otoscope.core.assessment import Assessor
from otoscope.core.result import Result
from otoscope.report.figures import count, estimate_cell, first_few, with_interval
from otoscope.report.json_values import (
    Json,
    figures,
    score_json,
)
from otoscope.report.language import say, term
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table

_REPLY_CHARACTERS = 200


def _json(summary: Summary) -> Json:
    """Keys:
    - `rules`: The benchmark that `--rules` names, or null.
    - `official`, `departures`: With `--rules`: whether the figures follow the authors' method in full, and each way in
      which they do not.
    - `disagreements[]`: With `--rules`: the `.id` and `.condition` of each result that the two rules score differently,
      with both scores as `.official`, `.own` (object).
    """
    differing = [
        {
            "id": each.official.item.id,
            "condition": each.official.attempt.condition.name,
            "official": score_json(each.official.score),
            "own": score_json(each.own.score),
        }
        for each in summary.figures(disagreements)
    ]
    reasons = summary.figures(departures)
    keys = {"disagreements": differing, "official": not reasons, "departures": reasons}
    return (keys if summary.own_rules else {}) | {"rules": summary.manifest.rules}


def _figures_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `benchmark.FIGURE` (estimate): With `--rules`: the further figures that the benchmark's authors report.
    """
    found = summary.figures(benchmark_figures)[name]
    return {"benchmark": figures(found)} if found else {}


def _result_json(summary: Summary, result: Result) -> Json:
    """Keys:
    - `credit`: With `--rules`: partial credit from 0 to 1, where the benchmark gives it.
    - `benchmark_verdicts`, `benchmark_error`: With `--rules`: what the benchmark's judge said, or why its request
      failed.
    """
    keys: Json = {"credit": result.score.credit}
    for each in result.attempt.assessed_by(Assessor.BENCHMARK):
        keys |= {"benchmark_verdicts": [part.text for part in each.parts] or None, "benchmark_error": each.error}
    return {name: value for name, value in keys.items() if value is not None}


def _figures_table(summary: Summary) -> Iterator[Table]:
    found = summary.figures(benchmark_figures)
    rows = [
        [
            title,
            *(estimate_cell(own.get(title)) for own in found.values()),
        ]
        for title in dict.fromkeys(title for own in found.values() for title in own)
    ]
    title = say("By the rules of {rules}", rules=summary.manifest.rules)
    yield Table(title + say(", not official") * bool(summary.figures(departures)), ["", *found], rows)


def _sentences(summary: Summary) -> Iterator[str]:
    lead = lead_condition(summary) or ""
    if overall := summary.figures(benchmark_figures).get(lead, {}).get("overall"):
        yield say(
            "The benchmark's overall score, which gives its subsets equal weight, is {figure} under {condition}.",
            figure=with_interval(overall),
            condition=lead,
        )
    if reasons := summary.figures(departures):
        yield say("These figures are not official: {reasons}.", reasons=say("; ").join(map(term, reasons)))


def _tables(summary: Summary, *, replies: bool = True) -> Iterator[Table]:
    rows = [
        [
            each.official.item.id,
            each.official.attempt.condition.name,
            term(each.official.outcome),
            term(each.own.outcome),
            *[each.own.attempt.reply.text[:_REPLY_CHARACTERS] if each.own.attempt.reply else ""] * replies,
        ]
        for each in summary.figures(disagreements)
    ]
    theirs, title = say("official"), say("Where the official rule and ours differ")
    if summary.figures(departures):
        theirs, title = str(summary.manifest.rules), say("Where the two rules differ")
    yield Table(title, [say("item"), say("condition"), theirs, say("Otoscope"), *[say("reply")] * replies], rows)


def _notes(summary: Summary) -> Iterator[str]:
    if summary.own_rules:
        ids = list(dict.fromkeys(each.official.item.id for each in summary.figures(disagreements)))
        yield say(
            "The figures use the official rules of {rules}, and the diagnosis uses Otoscope's scoring rules. They "
            "differ on {items}{ids}.",
            rules=summary.manifest.rules,
            items=count(len(ids), "item"),
            ids=f": {first_few(ids)}" if ids else "",
        )


SECTION = Section(
    run_keys={10: _json},
    condition_keys={38: _figures_json},
    result_keys={38: _result_json},
    tables={12: _figures_table},
    page_tables={40: _tables},
    sentences={21: _sentences},
    terminal_sentences={4: _sentences},
    notes={10: _notes},
)
FIGURES_ONLY = replace(SECTION, page_tables={40: partial(_tables, replies=False)})
