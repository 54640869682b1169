"""Which fields of a form, or arguments of a call, differ from those expected."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from otoscope.core.score import WrongField
from otoscope.scoring.structured.literals import literal
from otoscope.scoring.structured.read_form import under_names
from otoscope.scoring.structured.schema import Schema
from otoscope.scoring.structured.values import as_words, same_value, says_nothing

_EMPTY: tuple[Any, ...] = (None, "", [], {})
_BETWEEN_ENTRIES = re.compile(r"(?:[;、，]|,(?![0-9]{3}\b))(?: and )?| and ")


class ErrorKind(StrEnum):
    """A reply with several errors has the first of these."""

    TOO_EARLY = "too_early"
    WRONG_TOOL = "wrong_tool"
    WRONG_VALUE = "wrong_value"
    INVENTED_VALUE = "invented_value"
    MISSING = "missing"
    UNKNOWN_ARGUMENT = "unknown_argument"
    EXTRA_CALL = "extra_call"

    @classmethod
    def first_of(cls, kinds: Sequence[str]) -> str | None:
        return next((kind.value for kind in cls if kind in kinds), None)


def best_pairs(costs: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """A column for each row, or a row for each column, at the least cost in all."""
    if not costs or not costs[0]:
        return []
    if len(costs) == 1:
        return [(0, costs[0].index(min(costs[0])))]
    from scipy.optimize import linear_sum_assignment  # Slow to import, and most items have one call.

    return [(int(row), int(column)) for row, column in zip(*linear_sum_assignment(costs), strict=True)]


def accepted_values(expected: Any, schema: Schema, *, in_call: bool) -> list[Any]:
    """A list holds the accepted values, unless the schema takes it as one. In a form, it must say that it does."""

    def is_one(value: list[Any], own: Schema) -> bool:
        if not (own.is_array or (own.is_open and (in_call or own is not schema))):
            return False
        lists = [(each, own.entry(at)) for at, each in enumerate(value) if isinstance(each, list)]
        if not lists or any(not isinstance(each, list) and each not in (None, "") for each in value):
            return True
        return len(lists) == len(value) and all(is_one(each, inner) for each, inner in lists)

    return expected if isinstance(expected, list) and expected and not is_one(expected, schema) else [expected]


def right_values(value: Any, schema: Schema, *, in_call: bool) -> list[Any]:
    """What a right reply may hold: first with the first accepted value everywhere, then with each other in turn."""
    if not isinstance(value, dict | list):
        return [value]
    options = {}
    for key, expected in value.items() if isinstance(value, dict) else enumerate(value):
        own = schema.of(key) if isinstance(key, str) else schema.entry(key)
        accepted = accepted_values(expected, own, in_call=in_call or isinstance(value, list))
        said = [each for each in accepted if each not in (None, "")]
        # What is not said may be left out, unless the schema requires it.
        if said or isinstance(value, list) or key in schema.listed("required"):
            options[key] = [
                reading for each in said or accepted for reading in right_values(each, own, in_call=in_call)
            ]
    first = {key: own[0] for key, own in options.items()}
    found = [first, *(first | {key: other} for key, own in options.items() for other in own[1:])]
    return found if isinstance(value, dict) else [list(each.values()) for each in found]


@dataclass(frozen=True)
class Matcher:
    tool: str | None = None
    """The one that is called. Without it, the object is a form."""

    def errors(self, expected: dict[str, Any], given: dict[str, Any], schema: Schema) -> dict[str, list[WrongField]]:
        """For each expected name, and in a call for each other that is given."""
        return self._in_object(expected, given, schema, "")

    def _in_object(
        self, expected: dict[str, Any], given: dict[str, Any], schema: Schema, prefix: str
    ) -> dict[str, list[WrongField]]:
        given = given if self.tool else under_names(given, expected)
        found = {}
        for name in expected | given:
            own, value, path = schema.of(name), given.get(name), prefix + name
            defaults = own.said("default") if self.tool and name not in schema.listed("required") else []
            if name in expected:
                accepted = accepted_values(expected[name], own, in_call=bool(self.tool))
            elif schema.allows(name) or (prefix and not schema.names):
                accepted = [None]
            else:
                found[name] = [self._wrong(path, ErrorKind.UNKNOWN_ARGUMENT, None, value)]
                continue
            found[name] = self._nearest(accepted, value, own, path)
            # Leaving out an optional argument, and stating its default, are the same call.
            for default in defaults if found[name] else ():
                same_call = value is None or not self._nearest([default], value, own, path)
                if same_call and not self._nearest(accepted, default if value is None else None, own, path):
                    found[name] = []
        return found

    def _nearest(self, accepted: Sequence[Any], given: Any, schema: Schema, path: str) -> list[WrongField]:
        ordered = sorted(accepted, key=lambda value: value in _EMPTY)
        found = [list(self._in_value(value, given, schema, path)) for value in ordered]
        return [] if [] in found else min(found[: sum(value not in _EMPTY for value in ordered) or 1], key=len)

    def _in_value(self, expected: Any, given: Any, schema: Schema, path: str) -> Iterator[WrongField]:
        given = _shaped_like(expected, given)
        if expected in _EMPTY:
            # In a call, "unknown" would reach the function as a value. Tags can only spell null.
            if not (given in (*_EMPTY, "null", "None") if self.tool else says_nothing(given)):
                yield self._wrong(path, ErrorKind.INVENTED_VALUE, None, given)
        elif isinstance(expected, dict) and (isinstance(given, dict) or says_nothing(given)):
            inner = self._in_object(expected, given if isinstance(given, dict) else {}, schema, f"{path}.")
            yield from (error for errors in inner.values() for error in errors)
        elif not self._same(expected, given, schema, path):
            kind = ErrorKind.MISSING if says_nothing(given) else ErrorKind.WRONG_VALUE
            yield self._wrong(path, kind, expected, given)

    def _same(self, expected: Any, given: Any, schema: Schema, path: str) -> bool:
        if isinstance(expected, list):
            alike = isinstance(given, list) and len(given) == len(expected)
            return alike and self._same_array(expected, given, schema, path)
        if given is None or isinstance(expected, dict) or isinstance(given, list | dict):
            return False
        members = schema.listed("enum")
        # Two members of an enumeration differ, however alike they read.
        if expected in members and given in members:
            return bool(expected == given)
        return same_value(expected, given, " ".join([path, *map(str, schema.said("description"))]))

    def _same_array(self, expected: list[Any], given: list[Any], schema: Schema, path: str) -> bool:
        def differs(at: int, value: Any) -> bool:
            own, entry = schema.entry(at), expected[at]
            return bool(self._nearest(accepted_values(entry, own, in_call=True), value, own, path))

        if not any(differs(at, value) for at, value in enumerate(given)):
            return True
        positional = schema.said("prefixItems") or all(isinstance(each, int | float) for each in expected)
        if True not in schema.said("uniqueItems") and (self.tool or positional):
            return False
        costs = [[int(differs(at, value)) for value in given] for at in range(len(expected))]
        return not any(costs[row][column] for row, column in best_pairs(costs))

    def _wrong(self, path: str, kind: ErrorKind, expected: Any, given: Any) -> WrongField:
        wanted, said = (None if each is None else as_words(each) for each in (expected, given))
        return WrongField(path, kind.value, wanted, said, self.tool)


def _shaped_like(expected: Any, given: Any) -> Any:
    """Lines and tags can only spell an array or an object, and a list of one value is that value."""
    if isinstance(expected, list | dict) and isinstance(given, str) and given.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            given = literal(given)
    if not isinstance(expected, list):
        return given[0] if isinstance(given, list) and len(given) == 1 else given
    if isinstance(given, list) or says_nothing(given):
        return given
    return _BETWEEN_ENTRIES.split(given) if isinstance(given, str) and len(expected) > 1 else [given]
