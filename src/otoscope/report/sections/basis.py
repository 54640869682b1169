"""Whose verdicts the score rests on, and how far unsure replies could move it."""

from collections.abc import Iterator

from otoscope.analysis.basis import basis_figures
from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.summary import Summary
from otoscope.core.score import Basis
from otoscope.report.figures import ABSENT
from otoscope.report.json_values import Json
from otoscope.report.language import say, term
from otoscope.report.sections.base import Section
from otoscope.report.tables import Table


def _json(summary: Summary, name: str) -> Json:
    """Keys:
    - `unsure`: How many replies have only the scoring rules' best guess.
    - `accuracy_range`: Accuracy with every unsure or ungraded reply wrong, and with every one correct.
    - `basis.BASIS`: How many results have each `basis`.
    - `unreadable_verdicts`: How many replies got a verdict from the grader that could not be read.
    """
    found = summary.per_condition(basis_figures)[name]
    return {
        "unsure": found.unsure,
        "accuracy_range": found.accuracy_range and list(found.accuracy_range),
        "basis": {str(basis): n for basis, n in found.counts.items()},
        "unreadable_verdicts": found.unreadable_verdicts,
    }


def _range(ends: tuple[float, float] | None) -> str:
    return say("{low:.1%} to {high:.1%}", low=ends[0], high=ends[1]) if ends else ABSENT


def _tables(summary: Summary) -> Iterator[Table]:
    found = summary.own.per_condition(basis_figures)
    if any(n for each in found.values() for basis, n in each.counts.items() if basis is not Basis.RULES):
        rows = [
            [name, *map(str, each.counts.values()), _range(each.accuracy_range if each.unsure else None)]
            for name, each in found.items()
        ]
        yield Table(say("Basis of the scores"), [say("condition"), *map(term, Basis), say("accuracy range")], rows)


def _sentences(summary: Summary) -> Iterator[str]:
    found = {name: each for name, each in summary.own.per_condition(basis_figures).items() if each.unsure}
    if not found:
        return
    rubrics = sum(each.open_replies for each in found.values())
    if summary.own_rules and rubrics == sum(each.unsure for each in found.values()):
        yield say(
            "The diagnosis uses Otoscope's scoring rules, which need --grader MODEL for {n} open replies.", n=rubrics
        )
        return
    name = lead if (lead := lead_condition(summary)) and lead in found else next(iter(found))
    sentence = say(
        "Under the {condition} condition, the scoring rules are unsure of {n} of {total} replies, so accuracy may be "
        "anywhere from {range}.",
        condition=name,
        n=found[name].unsure,
        total=sum(found[name].counts.values()),
        range=_range(found[name].accuracy_range),
    )
    if summary.own_rules:
        sentence += say(" That is by Otoscope's scoring rules.")
    if others := sum(each.unsure for other, each in found.items() if other != name):
        sentence += say(" Other conditions have {n} more.", n=others)
    ungraded, foreign = (sum(getattr(each, kind) for each in found.values()) for kind in ("ungraded", "other_language"))
    if ungraded:
        sentence += say(" To grade {n}, run otoscope report on this folder with --grader local.", n=ungraded)
    if foreign:
        sentence += say(
            " The local grader reads only English: to grade {n}, run otoscope report on this folder with "
            "--grader MODEL.",
            n=foreign,
        )
    if unreadable := sum(each.unreadable_verdicts for each in found.values()):
        sentence += say(
            " The grader's verdict on {n} could not be read: try another with --grader MODEL.", n=unreadable
        )
    if rubrics:
        sentence += say(" Rubrics need --grader MODEL, which would grade {n}.", n=rubrics)
    if ungraded + foreign + unreadable + rubrics < found[name].unsure + others:
        sentence += say(" The grader failed on some: fix the error, or name another grader with --grader.")
    yield sentence


SECTION = FIGURES_ONLY = Section(
    condition_keys={35: _json}, tables={35: _tables}, sentences={25: _sentences}, terminal_sentences={5: _sentences}
)
