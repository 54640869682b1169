"""Forms and tool calls: each field's accuracy, and how it went wrong."""

from collections.abc import Iterable, Iterator, Mapping

from otoscope.analysis.error_kinds import error_kinds
from otoscope.analysis.fields import FieldFigures, field_figures
from otoscope.analysis.summary import Summary
from otoscope.report.charts.conditions import main_conditions, side_by_side
from otoscope.report.charts.forest import Chart
from otoscope.report.figures import compact
from otoscope.report.json_values import Json, accuracy_json
from otoscope.report.language import listed, say, term
from otoscope.report.sections.base import ItemFilter, Section
from otoscope.report.tables import Table
from otoscope.scoring.structured.matching import ErrorKind

MOST_SHOWN = 20
"""A benchmark has hundreds of arguments, most of them in one item."""


def _figures(summary: Summary) -> dict[str, dict[str, FieldFigures]]:
    return summary.own.per_condition(field_figures)


def _names(summary: Summary) -> list[str]:
    return list(dict.fromkeys(name for fields in _figures(summary).values() for name in fields))


def _json(summary: Summary, condition: str) -> Json:
    """Keys:
    - `fields.FIELD` (accuracy): For each field of a form or argument of a call, on the items that expect it.
      `.errors.KIND` counts its errors.
    """
    fields = _figures(summary).get(condition, {})
    keys = {name: accuracy_json(each.accuracy) | {"errors": each.errors} for name, each in fields.items()}
    return {"fields": keys} if keys else {}


def _counts(errors: Mapping[str, int]) -> str:
    return listed(f"{term(kind)} {count}" for kind, count in errors.items())


def _table(summary: Summary, title: str, names: Iterable[str]) -> Table:
    rows = [
        [name, condition, compact(fields[name].accuracy), _counts(fields[name].errors)]
        for name in names
        for condition, fields in _figures(summary).items()
        if name in fields
    ]
    return Table(title, [say("field"), say("condition"), say("accuracy"), say("kinds of error")], rows)


def _tables(summary: Summary) -> Iterator[Table]:
    yield _table(summary, say("Accuracy by field"), _names(summary)[:MOST_SHOWN])


def _page_tables(summary: Summary) -> Iterator[Table]:
    yield _table(summary, say("Accuracy of the rarer fields"), _names(summary)[MOST_SHOWN:])


def _terminal_sentences(summary: Summary) -> Iterator[str]:
    """The page has a table of these."""
    for condition in main_conditions(summary) if any(item.tools for item in summary.items) else ():
        counts = summary.own.per_condition(error_kinds)[condition].counts
        if errors := {kind.value: counts[kind] for kind in ErrorKind if counts.get(kind)}:
            yield say("Kinds of error under {condition}: {errors}.", condition=condition, errors=_counts(errors))


def _charts(summary: Summary) -> list[Chart]:
    main = {condition: _figures(summary).get(condition, {}) for condition in main_conditions(summary)}
    groups = {
        name: rows
        for name in _names(summary)[:MOST_SHOWN]
        if (rows := {condition: fields[name].accuracy for condition, fields in main.items() if name in fields})
    }
    caption = say("A field counts in each item that expects it. It is wrong if its tool call was not made.")
    return side_by_side(summary, say("Accuracy by field"), groups, caption)


def _filters(summary: Summary) -> Iterator[ItemFilter]:
    for at, name in enumerate(_names(summary)[:MOST_SHOWN]):
        under = {condition: fields[name].ids for condition, fields in _figures(summary).items() if name in fields}
        ids = list(dict.fromkeys(key for own in under.values() for key in own))
        yield ItemFilter(f"field-{at}", say("Wrong field"), name, ids, under)


SECTION = FIGURES_ONLY = Section(
    condition_keys={42: _json},
    tables={42: _tables},
    page_tables={22: _page_tables},
    terminal_sentences={42: _terminal_sentences},
    charts={42: _charts},
    filters={52: _filters},
)
