"""Telling a suite without answers, such as a hidden test split, from one whose answers were not found."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from otoscope.core.errors import InputError, Problem
from otoscope.core.suite import Suite
from otoscope.core.target import Withheld
from otoscope.suites.cells import unpack
from otoscope.suites.evidence import EVIDENCE_COLUMNS
from otoscope.suites.fields import is_given, own_name, sort_columns
from otoscope.suites.tables.rows import TableRows
from otoscope.suites.target_advice import missing_target
from otoscope.suites.targets import FORMS, WithheldFields

_USUAL_TAGS = {"dimension", "task", "category", "sub_category", "difficulty", "dataset", "split", *EVIDENCE_COLUMNS}
_LIKE_AN_ANSWER = re.compile(r"answer|label|gold|truth|correct|solution|expected|target|reference$|^(gt|ans)$|答")


def mark_withheld(table: TableRows, path: Path) -> tuple[TableRows, list[Problem]]:
    """With `answer_withheld` in every row, if none has an answer and no other column may hold them.

    An empty `answer` in every row is a statement. Without it, any column but the usual tags may be a misnamed one.
    """
    keys, others, stated = {form.key for form in FORMS}, dict[str, object](), True
    for row in table.rows:
        if any(own_name(name) in keys and _states_target(own_name(name), value) for name, value in row.values.items()):
            return table, []
        stated = stated and any(own_name(name) == "answer" for name in row.values)
        try:
            others |= sort_columns(row.values | {WithheldFields.key: True}, ())[1]
        except ValueError:
            continue  # The reader reports it.
    suspects = [name for name in others if _is_like_an_answer(name) or not (stated or name in _USUAL_TAGS)]
    if not suspects:
        rows = tuple(replace(row, values=row.values | {WithheldFields.key: True}) for row in table.rows)
        return replace(table, rows=rows), []
    if any(missing_target(row.values) for row in table.rows):
        return table, []  # The reader says what each row lacks.
    advice = (
        f"no row has an answer; if they are in {' or '.join(suspects[:10])}, name it with --map answer=COLUMN; "
        f"if the suite has none, set {WithheldFields.key} to true in every row"
    )
    return table, [Problem(str(path), advice, warning=True)]


def _states_target(key: str, value: object) -> bool:
    """Plain text under `calls` or `fields` is a tag in a suite without answers."""
    spelt = not isinstance(unpack(value), str | int) or str(value).lstrip().startswith(("[", "{"))
    return is_given(key, value) and (spelt or key not in ("calls", "fields"))


def _is_like_an_answer(name: str) -> bool:
    return bool(_LIKE_AN_ANSWER.search(name) or get_close_matches(name, ["answer"], 1, 0.75))


def partly_withheld(suite: Suite) -> Iterator[Problem]:
    withheld = [item for item in suite if isinstance(item.target, Withheld)]
    if 0 < len(withheld) < len(suite):
        advice = "has no answer, and other items have one; add it, or keep the items without answers in a suite apart"
        yield from (Problem(suite.place(item), f"item '{item.id}': {advice}") for item in withheld)


def leaderboard_of(suite: Suite) -> str | None:
    return next((item.target.leaderboard for item in suite if isinstance(item.target, Withheld)), None)


def require_answers(suite: Suite, needed_for: str) -> None:
    if suite.withholds_answers:
        raise InputError(
            f"{suite.path} has no answers, which {needed_for} needs; add them in the field answer, "
            "or use otoscope run, which writes predictions"
        )
