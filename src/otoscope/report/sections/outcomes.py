"""Each condition's accuracy, and what became of the replies that were not right."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from otoscope.analysis.accuracy import accuracy, accuracy_interval
from otoscope.analysis.outcomes import lead_condition, outcome_figures
from otoscope.analysis.summary import Summary
from otoscope.core.score import Outcome
from otoscope.report.charts import svg
from otoscope.report.charts.conditions import main_conditions
from otoscope.report.charts.forest import Chart, grouped_forest
from otoscope.report.figures import count, interval, percent, with_interval
from otoscope.report.json_values import (
    Json,
    accuracy_json,
    figure,
)
from otoscope.report.language import listed, say, term
from otoscope.report.sections.base import Section, by_own_rules
from otoscope.report.tables import Table

_TITLES = {"audio": "Audio-Acc", "oracle": "Oracle-Acc", "asr": "ASR-Acc", "blind": "Blind-Acc"}
_MOST_REASONS = 3


def _accuracy_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `n`, `accuracy`, `ci95`: How many items were scored, the share that is correct, and its 95% confidence interval.
      The last two are null if `n` is 0.
    - `outcomes.OUTCOME`: How many results have each `outcome`.
    """
    found = summary.per_condition(outcome_figures)[name]
    return accuracy_json(found.accuracy) | {"outcomes": {str(outcome): n for outcome, n in found.counts.items()}}


def _coverage_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `coverage`: Of the items that were not skipped, the share that has a reply.
    - `exact` (accuracy): Counting only the replies that hold nothing but the answer.
    """
    found = summary.per_condition(outcome_figures)[name]
    return {"coverage": found.coverage, "exact": accuracy_json(found.exact)}


def reasons_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `reasons.OUTCOME.TEXT`, `warnings.TEXT`: How many results have each reason for an error or a skip, and each
      warning.
    - `windowed`: How many items were sent in parts.
    """
    found = summary.per_condition(outcome_figures)[name]
    reasons = {str(outcome): counts for outcome, counts in found.reasons.items()}
    return {"reasons": reasons, "warnings": found.warnings, "windowed": found.windowed}


def _pairs_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `pairs_right` (estimate): The share of the suite's pairs in which every item is correct.
    """
    return {"pairs_right": figure(summary.per_condition(outcome_figures)[name].pairs_right)}


def _errors_json(summary: Summary, name: str) -> Json:
    """Keys:
    - `errors_as_wrong` (accuracy): Only if requests failed: with those counted as wrong.
    """
    worst = summary.per_condition(outcome_figures)[name].errors_as_wrong
    return {"errors_as_wrong": accuracy_json(worst)} if worst else {}


def _tables(summary: Summary) -> Iterator[Table]:
    rows = []
    for name, found in summary.per_condition(outcome_figures).items():
        other = [f"{n} {term(outcome)}" for outcome, n in found.counts.items() if outcome is not Outcome.CORRECT]
        estimate = found.accuracy
        cells = [percent(estimate), interval(estimate), str(estimate.n if estimate else 0), percent(found.exact)]
        rows.append([_TITLES.get(name, name), *cells, listed(other)])
    header = [say("condition"), say("accuracy"), say("95% interval"), "n", say("exact"), say("not correct")]
    yield Table(say("Accuracy"), header, rows)


def _sentences(summary: Summary) -> Iterator[str]:
    if (lead := lead_condition(summary)) is None:
        return
    estimate = summary.per_condition(accuracy)[lead]
    sentence = say(
        "Under the {condition} condition, the model answered {right} of {items} correctly: {figure}.",
        condition=lead,
        right=round(estimate.value * estimate.n),
        items=count(estimate.n, "item"),
        figure=with_interval(estimate),
    )
    if any(result.score.credit is not None for result in summary.columns[lead]):
        sentence = say(
            "Under the {condition} condition, the model scores {figure} on {items}, some of which earn partial credit.",
            condition=lead,
            items=count(estimate.n, "item"),
            figure=with_interval(estimate),
        )
    if summary.own_rules:
        sentence += say(" That is by the official rules of {rules}.", rules=summary.manifest.rules)
        own = summary.own.per_condition(accuracy).get(lead)
        if own and (own.value, own.n) != (estimate.value, estimate.n):
            sentence += say(
                " By Otoscope's scoring rules, which the diagnosis uses, it answered {right} of {n} correctly.",
                right=round(own.value * own.n),
                n=own.n,
            )
    yield sentence


def _charts(summary: Summary) -> Iterator[Chart]:
    rows = summary.per_condition(accuracy)
    caption = say("Bars are 95% confidence intervals.")
    colours = dict.fromkeys(rows, svg.GREY) | main_conditions(summary)
    if rows:
        yield grouped_forest(say("Accuracy by condition"), {"": rows}, caption=caption, colours=colours)


def reason_notes(summary: Summary, name: str, *, messages: bool = True) -> Iterator[str]:
    for outcome, reasons in summary.per_condition(outcome_figures)[name].reasons.items():
        if not messages:
            reasons = {say("see results.jsonl"): sum(reasons.values())}
        wording = say("{n} failed: {reason}.") if outcome is Outcome.ERROR else say("{n} skipped: {reason}.")
        for reason, number in list(reasons.items())[:_MOST_REASONS]:
            yield wording.format(n=number, reason=reason)
        if others := sum(list(reasons.values())[_MOST_REASONS:]):
            yield say(
                "{n} more with outcome {outcome}; results.jsonl gives each reason.", n=others, outcome=term(outcome)
            )


def _reply_notes(summary: Summary, name: str, *, messages: bool = True) -> Iterator[str]:
    found = summary.per_condition(outcome_figures)[name]
    chance = found.chance if name in ("audio", "oracle", "av") else None
    if chance is not None and accuracy_interval(summary.columns[name])[0] <= chance:
        yield say(
            "picking an option at random gives {chance}, and this is not shown to be better.", chance=f"{chance:.0%}"
        )
    if worst := found.errors_as_wrong:
        yield say(
            "with failed requests counted as wrong, accuracy is {figure}, n = {n}.",
            figure=with_interval(worst),
            n=worst.n,
        )
    if truncated := found.counts.get(Outcome.TRUNCATED):
        cause = say("ran out of tokens while thinking") if found.truncated_thinking else say("ran out of tokens")
        yield say("{n} {cause}; raise --max-tokens, with a new --out.", n=truncated, cause=cause)
    if ungraded := found.counts.get(Outcome.UNGRADED):
        yield say("{n} without a readable verdict, and so left out of accuracy.", n=ungraded)
    if blocked := found.blocked:
        yield say("{n} blocked by the server's safety filter, and counted as refused; review those items.", n=blocked)
    if declined := found.counts.get(Outcome.REFUSED, 0) - blocked:
        yield say("{n} declined by the model; read the replies, and try another --prompt or --system.", n=declined)
    if found.windowed:
        yield say("{n} too long to send whole, and answered from notes on each window.", n=found.windowed)
    if found.warnings and not messages:
        yield say("{n} warning(s); see results.jsonl.", n=sum(found.warnings.values()))
    for warning, number in found.warnings.items() if messages else ():
        yield say("in {items}, {warning}.", items=count(number, "item"), warning=warning)


SECTION = Section(
    condition_keys={10: _accuracy_json, 30: _coverage_json, 50: reasons_json, 70: _pairs_json, 150: _errors_json},
    tables={10: _tables, 30: by_own_rules(_tables)},
    sentences={20: _sentences},
    condition_notes={10: reason_notes, 30: _reply_notes},
    overview_charts={10: _charts},
)
# Reasons and warnings can hold a file's name, or a server's or a model's message, which may repeat the request.
FIGURES_ONLY = replace(
    SECTION, condition_notes={10: partial(reason_notes, messages=False), 30: partial(_reply_notes, messages=False)}
)
