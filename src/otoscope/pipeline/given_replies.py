"""Replies that were obtained elsewhere, as attempts to score."""

import json
import math
from collections.abc import Iterable
from functools import partial
from typing import Any

from otoscope.conditions.catalogue import parse_condition
from otoscope.core.errors import BadFile, Problem
from otoscope.core.item import Item
from otoscope.core.request import FAILURE_REASONS, FINISH_REASONS, Finish, Reply, ToolCall
from otoscope.core.result import Attempt
from otoscope.core.suite import Suite
from otoscope.core.target import Calls, TextTarget
from otoscope.storage.files import from_json
from otoscope.suites import limits
from otoscope.suites.cells import as_text, is_blank, keyword, unpack, without_colours
from otoscope.suites.fields import own_name
from otoscope.suites.tables.rows import Row, TableRows, doubts, field_name
from otoscope.suites.tools import as_calls, as_made_calls

CALL_COLUMNS = ("tool_calls", "tool_call", "toolcalls", "function_calls", "function_call", "functioncall", "tool_use")
"""Those that hold the calls that a model made."""
_EVIDENCE = ("audio_evidence", "visual_evidence")
"""With `qa_id` and `answer`, the fields of EvaOmni's prediction form."""
_Rows = list[tuple[str, dict[str, Any]]]
_Calls = dict[str, tuple[ToolCall, ...]]


def read_replies(suite: Suite, table: TableRows, reply_field: str, *, in_suite: bool) -> list[Attempt]:
    """An attempt for every item under every condition that the rows name. `in_suite`: they are the suite's own."""
    rows, problems = [(row.place, _values(row)) for row in table.rows], list(table.problems)
    # Beside short answers alone, a column of that name is a tag.
    takes_calls = not all(isinstance(item.target, TextTarget) for item in suite)
    calls = _read_calls(suite, rows, reply_field, problems, in_suite=in_suite) if takes_calls else {}
    names = {name for _, values in rows for name in values}
    predictions = not in_suite and not names.isdisjoint(_EVIDENCE) and reply_field not in names - {"answer"}
    if predictions and "answer" not in names:
        problems.append(Problem(rows[0][0], "no row has an 'answer'; a prediction gives one beside its evidence"))
    elif rows and not predictions and reply_field not in names:
        columns = ", ".join(rows[0][1])
        problems.append(Problem(rows[0][0], f"no row has a '{reply_field}'; name one of {columns} as --reply-field"))
    elif rows and not predictions and table.rows[0].in_cells and all(_unfilled(each, reply_field) for _, each in rows):
        problems.append(Problem(rows[0][0], f"'{reply_field}' is empty in every row; fill it, or name another column"))
    items = {item.id: item for item in suite}
    given: dict[tuple[str, str], Attempt] = {}
    places: dict[tuple[str, str], str] = {}
    item_at = {place: key for key, place in suite.places.items()} | {
        row.place: row.item for row in suite.condition_rows
    }
    joined = {row.id: row for row in suite.condition_rows if row.id not in items}
    for place, values in rows:
        item_id = item_at[place] if in_suite else as_text(values.get("id", values.get("qa_id")))
        usual = "av" if predictions or ("qa_id" in values and "id" not in values and not in_suite) else "audio"
        if isinstance(item_id, str) and item_id in joined:
            item_id, usual = joined[item_id].item, joined[item_id].condition
        condition = usual if is_blank(values.get("condition")) else str(values["condition"]).strip().lower()
        if fault := _fault(values, ("id", reply_field, "answer" if predictions else reply_field)):
            problems.append(Problem(place, fault))
        elif is_blank(item_id):
            problems.append(
                Problem(place, "has no id; add that of its item, or name the column with --map reply_id=COLUMN")
            )
        elif not isinstance(item_id, str) or item_id not in items:
            problems.append(Problem(place, f"unknown id '{item_id}'; it is not in {suite.path}"))
        elif (only := items[item_id].condition) not in (None, condition) and values.get("outcome") != "skipped":
            problems.append(
                Problem(place, f"answers '{item_id}' under {condition}, but it is limited to {only}; say so")
            )
        elif (first := places.setdefault((item_id, condition), place)) != place:
            problems.append(Problem(place, f"repeated id '{item_id}' under {condition}, first at {first}; keep one"))
        elif predictions and values.get("answer") is None and table.rows[0].in_cells:
            given[item_id, condition] = _attempt(item_id, condition, values, "answer")
        elif predictions:
            given[item_id, condition] = _prediction(item_id, condition, values)
        else:
            given[item_id, condition] = _attempt(item_id, condition, values, reply_field, calls.get(place, ()))
    if problems:
        raise BadFile(problems)
    return list(_for_every_item(suite, given))


def _read_calls(suite: Suite, rows: _Rows, reply_field: str, problems: list[Problem], *, in_suite: bool) -> _Calls:
    """The calls that each row says were made, by its place. A row that has only these is given a reply too."""
    calls = {}
    plain = {} if in_suite else _plain_calls(suite, rows, reply_field, problems)
    for place, values in rows:
        names = [name for name in (*CALL_COLUMNS, plain.get(place)) if name and name != reply_field]
        if not (stated := {name: values[name] for name in names if values.get(name) not in (None, "")}):
            continue
        found = set()
        for name, value in stated.items():
            try:
                found.add(as_made_calls(value))
            except ValueError as error:
                problems.append(Problem(place, f"{name} {error}"))
        if len(found - {()}) > 1:
            problems.append(Problem(place, f"gives different calls in {' and '.join(stated)}; keep one"))
        calls[place] = max(found, key=len, default=())
        if is_blank(values.get(reply_field)):
            # An empty reply would be unreadable, and this one says that no call was made.
            values[reply_field] = "" if calls[place] else "[]"
        values["tool_calls"] = calls[place]
    return calls


def _plain_calls(suite: Suite, rows: _Rows, reply_field: str, problems: list[Problem]) -> dict[str, str]:
    """By place, the column `calls` where it holds the model's. A copy of the suite's has the expected ones there."""
    items = {item.id: item for item in suite}
    items |= {row.id: items[row.item] for row in suite.condition_rows}
    columns, copied, beside_tools = {}, True, False
    for place, values in rows:
        names = {own_name(name): name for name, value in values.items() if value not in (None, "")}
        item = items.get(str(as_text(values.get("id", values.get("qa_id")))))
        if not item or not item.tools or "calls" in item.tags or names.get("calls") in (None, reply_field):
            continue
        if values.keys().isdisjoint(CALL_COLUMNS):
            columns[place] = names["calls"]
            copied = copied and _are_expected(values[names["calls"]], item)
            beside_tools = beside_tools or "tools" in names
    if columns and copied != beside_tools:
        place, name = next(iter(columns.items()))
        advice = "rename it to tool_calls if the model made them, and otherwise remove it"
        problems.append(Problem(place, f"'{name}' may hold the calls that were made, or the expected ones; {advice}"))
    return {} if copied or beside_tools else columns


def _are_expected(value: Any, item: Item) -> bool:
    def content(calls: Iterable[ToolCall]) -> list[tuple[str, Any]]:
        return [(call.name, from_json(call.arguments)) for call in calls]

    try:
        return isinstance(item.target, Calls) and content(as_calls(value)) == content(item.target.calls)
    except ValueError:
        return False


def _values(row: Row) -> dict[str, Any]:
    """A spreadsheet's empty cell is JSON's null: nobody filled it in."""
    return {field_name(name): None if row.in_cells and is_blank(value) else value for name, value in row.values.items()}


def _unfilled(values: dict[str, Any], reply_field: str) -> bool:
    blank = is_blank(values.get(reply_field)) and not values.get("tool_calls")
    return blank and FINISH_REASONS.get(_reason(values), Finish.STOP) is Finish.STOP


def _fault(values: dict[str, Any], names: Iterable[str]) -> str | None:
    for name in names:
        if len(str(values.get(name))) > limits.REPLY_CHARACTERS:
            return f"{name} is longer than {limits.REPLY_CHARACTERS:,} characters, the most that is scored; shorten it"
        if unusable := [cell for cell in doubts(values.get(name)) if not cell.usable]:
            return f"{name} {unusable[0].doubt}"
    if (reason := _reason(values)) and reason not in FINISH_REASONS and reason not in FAILURE_REASONS:
        return f"finish_reason '{reason[:40]}' is not known; write stop, length, content_filter, refusal or error"
    return None


def _reason(values: dict[str, Any]) -> str:
    # Python prints Gemini's as FinishReason.STOP.
    return keyword(values.get("finish_reason") or "").removeprefix("finishreason.")


def _attempt(
    item_id: str, condition: str, values: dict[str, Any], reply_field: str, calls: tuple[ToolCall, ...] = ()
) -> Attempt:
    text, reason = values.get(reply_field), _reason(values)
    finish = FINISH_REASONS.get(reason, Finish.STOP)
    # The rows of a run's own results.jsonl also say what was skipped, and how the reply was obtained.
    if values.get("outcome") == "skipped":
        return Attempt(id=item_id, condition=parse_condition(condition), skipped=str(values.get("reason") or "skipped"))
    if reason in FAILURE_REASONS or (text is None and finish is Finish.STOP):
        return Attempt(
            id=item_id, condition=parse_condition(condition), error=str(values.get("reason") or "no reply was given")
        )
    if not isinstance(text, str):
        text = "" if text is None else json.dumps(text, ensure_ascii=False)
    heard, windows, rotations = values.get("heard"), values.get("windows"), values.get("rotations")
    own = "outcome" in values and "cluster" in values
    others = [each for each in rotations if isinstance(each, dict)] if own and isinstance(rotations, list) else []
    return Attempt(
        id=item_id,
        condition=parse_condition(condition),
        reply=Reply(without_colours(text), finish, tool_calls=calls),
        heard=heard if isinstance(heard, str) else None,
        windows=windows if isinstance(windows, int) else 0,
        cites=own and values.get("cites") is True,
        seconds=_number(values.get("seconds")) if own else None,
        stretch=(own and _number(values.get("stretch"))) or 1.0,
        rotations=tuple(
            Reply(str(each.get("reply")), FINISH_REASONS.get(_reason(each), Finish.STOP)) for each in others
        ),
    )


def _number(value: Any) -> float | None:
    try:
        return float(value) if 0 < float(value) < math.inf else None
    except (TypeError, ValueError):
        return None


def _prediction(item_id: str, condition: str, values: dict[str, Any]) -> Attempt:
    fields = {"answer": values.get("answer")} | {name: unpack(values[name]) for name in _EVIDENCE if name in values}
    reply = Reply(json.dumps(fields, ensure_ascii=False, default=str))
    return Attempt(id=item_id, condition=parse_condition(condition), reply=reply, cites=True, prediction=True)


def _for_every_item(suite: Suite, given: dict[tuple[str, str], Attempt]) -> Iterable[Attempt]:
    conditions = dict.fromkeys(condition for _, condition in given)
    limited = {item.id: [item.condition] for item in suite if item.condition}
    for row in suite.condition_rows:
        limited.setdefault(row.item, []).append(row.condition)
    for item in suite:
        for name in conditions:
            missing, only = partial(Attempt, id=item.id, condition=parse_condition(name)), limited.get(item.id, [name])
            if name not in only and (item.condition or (item.id, name) not in given):
                yield missing(skipped=f"the row is limited to {', '.join(only)}")
            else:
                yield given.get((item.id, name)) or missing(error="no reply was given")
