"""Open replies: the share of criteria met, and each criterion's verdict."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat

from otoscope.analysis.rubrics import rubric_figures, share_met, verdicts
from otoscope.analysis.summary import Summary
from otoscope.core.assessment import Assessor
from otoscope.core.result import Result
from otoscope.report.figures import compact
from otoscope.report.json_values import Json, figure
from otoscope.report.language import say
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table

_MOST_ROWS = 200
_REASON_CHARACTERS = 300


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `criteria_met` (estimate): For rubrics: the mean share of criteria that a reply meets.
    - `criteria`: For rubrics: how many verdicts are `.met`, `.not_met` and `.unreadable`.
    """
    if not (found := summary.per_condition(rubric_figures).get(name)):
        return {}
    counts = {"met": found.met, "not_met": found.not_met, "unreadable": found.unreadable}
    return {"criteria_met": figure(found.criteria_met), "criteria": counts}


def _result_json(summary: Summary, result: Result) -> Json:
    """Keys:
    - `criteria[]`: For a rubric: each `.criterion`, whether it is `.met` (null if the verdict is unreadable), and the
      grader's `.reason`.
    - `criteria_met`: The share that is met, of the criteria with a readable verdict.
    """
    criteria = [{"criterion": text, "met": met, "reason": reason} for text, met, reason in _reasoned(summary, result)]
    return {"criteria": criteria, "criteria_met": share_met(result)} if criteria else {}


def _reasoned(summary: Summary, result: Result) -> list[tuple[str, bool | None, str]]:
    assessments = result.attempt.assessed_by(Assessor.BENCHMARK if summary.own_rules else Assessor.GRADER)
    reasons = chain((part.text for each in assessments for part in each.parts), repeat(""))
    return [(*verdict, reason) for verdict, reason in zip(verdicts(result), reasons, strict=False)]


def _tables(summary: Summary) -> Iterator[Table]:
    rows = [
        [name, str(each.replies), compact(each.criteria_met), *map(str, (each.met, each.not_met, each.unreadable))]
        for name, each in summary.per_condition(rubric_figures).items()
    ]
    header = [say("replies"), say("share met"), say("met"), say("not met"), say("unreadable verdicts")]
    yield Table(say("Criteria"), [say("condition"), *header], rows)


def _unmet_table(summary: Summary) -> Iterator[Table]:
    words = {False: say("not met"), None: say("unreadable verdict")}
    rows = [
        [result.item.id, result.attempt.condition.name, criterion, words[met], reason[:_REASON_CHARACTERS]]
        for result in summary.results
        for criterion, met, reason in _reasoned(summary, result)
        if met in words
    ]
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS:] = [["...", "", say("see results.jsonl"), "", ""]]
    header = [say("item"), say("condition"), say("criterion"), say("verdict"), say("the grader's reason")]
    yield Table(say("Criteria not met"), header, rows)


FIGURES_ONLY = Section(condition_keys={37: _json}, result_keys={37: _result_json}, tables={37: _tables})
SECTION = replace(FIGURES_ONLY, page_tables={37: _unmet_table})
