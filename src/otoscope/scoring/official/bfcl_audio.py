"""The rule of the Berkeley Function Calling Leaderboard, whose questions and answers BFCL audio speaks.

Each argument of a published call lists its allowed values, among which "" allows leaving it out.
"""

import re
from typing import Any

from otoscope.core.calls import describe_calls
from otoscope.core.item import Item
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Calls
from otoscope.scoring.rules import Rules
from otoscope.scoring.scorers.reading import UNREADABLE
from otoscope.scoring.structured.read_calls import Call, read_calls
from otoscope.scoring.structured.schema import Schema, read_schema
from otoscope.storage.files import from_json

_TYPES = {"integer": int, "number": float, "boolean": bool, "array": list, "object": dict}
_Allowed = dict[str, list[Any]]


class Bfcl(Rules):
    name = "bfcl-audio"
    version = "1"
    prompt = "spoken"

    def leaves_out(self, item: Item) -> str | None:
        imported = isinstance(item.target, Calls) and item.published
        return None if imported else "BFCL's rules score only the calls that otoscope import bfcl-audio wrote"

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        if attempt.reply is None or item.published is None:
            return Score(Outcome.ERROR)
        expected = [pair for call in from_json(item.published.answer) for pair in call.items()]
        try:
            made = read_calls(attempt.reply, item.tools)
        except ValueError:
            # To the authors, a call that cannot be parsed is no call.
            return UNREADABLE if expected else Score(Outcome.CORRECT)
        schemas, left = {tool.name: read_schema(tool.parameters) for tool in item.tools}, list(range(len(made)))
        # Each expected call takes the first that fits, though a later one may have needed it.
        for name, allowed in expected:
            taken = next((at for at in left if _fits(made[at], name, allowed, schemas.get(name, Schema()))), None)
            left = [at for at in left if at != taken]
        right = not left and len(made) == len(expected)
        return Score(Outcome.CORRECT if right else Outcome.WRONG, describe_calls(made), exact=right)


def _fits(call: Call, name: str, allowed: _Allowed, schema: Schema) -> bool:
    given = call.arguments
    return (
        call.name.replace(".", "_") == name
        and _has_keys(given, allowed)
        and set(schema.listed("required")) <= given.keys() <= set(schema.names)
        and all(_is_allowed(value, allowed[key], schema.of(key)) for key, value in given.items())
    )


def _has_keys(given: dict[str, Any], allowed: _Allowed) -> bool:
    return given.keys() <= allowed.keys() and all(key in given or "" in values for key, values in allowed.items())


def _is_allowed(value: Any, allowed: list[Any], schema: Schema) -> bool:
    kind, inner, written = _declared(schema), _declared(schema.entry(0)), _written(allowed)
    given = float if kind is float and type(value) is int else type(value)
    if given not in (kind, written):
        return False
    if given is kind is list and not any(_entries_are_typed(value, each, inner) for each in allowed):
        return False
    # Values that are not of the declared type stand for a variable's name, and must be exact.
    if written not in (kind, None):
        return value in allowed
    if kind is dict:
        return any(_is_allowed_object(value, each) for each in allowed)
    lists = [each for each in allowed if isinstance(each, list | str)]  # So "" also allows an empty list.
    if kind is list and inner is dict:
        return any(len(value) == len(each) and all(map(_is_allowed_object, value, each)) for each in lists)
    if kind is list:
        return [*map(_plain, value)] in [[*map(_plain, each)] for each in lists]
    return _plain(value) in map(_plain, allowed)


def _entries_are_typed(value: list[Any], allowed: Any, kind: type) -> bool:
    return not isinstance(allowed, list) or all(type(entry) in (kind, _written(allowed)) for entry in value)


def _is_allowed_object(value: Any, allowed: Any) -> bool:
    if not (isinstance(value, dict) and isinstance(allowed, dict)):
        return False
    lists = {key: each if isinstance(each, list) else [each] for key, each in allowed.items()}
    return _has_keys(value, lists) and all(_plain(each) in map(_plain, lists[key]) for key, each in value.items())


def _declared(schema: Schema) -> type:
    return _TYPES.get(next(iter(schema.listed("type")), ""), str)


def _written(allowed: list[Any]) -> type | None:
    return next((type(value) for value in allowed if value != ""), None)


def _plain(value: Any) -> Any:
    """
    >>> _plain("New York, N.Y.") == _plain("new york ny"), _plain("1.5") == _plain("15")
    (True, True)
    """
    return re.sub(r"[ ,./_*^-]", "", value).lower().replace("'", '"') if isinstance(value, str) else value


RULES = Bfcl()
