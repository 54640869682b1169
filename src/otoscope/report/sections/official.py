"""Where a benchmark's official rule and Otoscope's differ."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from otoscope.analysis.official import disagreements
from otoscope.analysis.summary import Summary
from otoscope.report.figures import count, first_few
from otoscope.report.json_values import (
    Json,
    score_json,
)
from otoscope.report.language import say, term
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table

_REPLY_CHARACTERS = 200


def _json(summary: Summary) -> Json:
    differing = [
        {
            "id": each.official.item.id,
            "condition": each.official.attempt.condition.name,
            "official": score_json(each.official.score),
            "own": score_json(each.own.score),
        }
        for each in summary.figures(disagreements)
    ]
    return ({"disagreements": differing} if summary.own_rules else {}) | {"rules": summary.manifest.rules}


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
    header = [say("item"), say("condition"), say("official"), say("ours"), *[say("reply")] * replies]
    yield Table(say("Where the official rule and ours differ"), header, rows)


def _notes(summary: Summary) -> Iterator[str]:
    if summary.own_rules:
        ids = list(dict.fromkeys(each.official.item.id for each in summary.figures(disagreements)))
        yield say(
            "Figures are by the rules of {rules}, and the diagnosis by Otoscope's own. They differ on {items}{ids}.",
            rules=summary.manifest.rules,
            items=count(len(ids), "item"),
            ids=f": {first_few(ids)}" if ids else "",
        )


SECTION = Section(run_keys={10: _json}, page_tables={40: _tables}, notes={10: _notes})
FIGURES_ONLY = replace(SECTION, page_tables={40: partial(_tables, replies=False)})
