"""A suite's row as a line of JSON, changed without disturbing what is not understood."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from otoscope.storage.files import from_json
from otoscope.suites.cells import is_blank, unpack
from otoscope.suites.tables.rows import field_name

Values = dict[str, Any]

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


class _Decimal(str):
    """A number as it was typed: as a float, the answer 1.50 would become 1.5."""


def parse(line: str) -> Values:
    return dict(from_json(line, parse_float=_Decimal, parse_constant=lambda _: None))


def spell(value: object) -> str:
    """Raises `TypeError` or `ValueError` for what JSON cannot hold."""
    if isinstance(value, _Decimal):
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_encode(str(name))}: {spell(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(spell, value)) + "]"
    return _encode(value)


def with_field(values: Values, name: str, value: object, also: Collection[str] = ()) -> Values:
    """`value` takes the place of the field, however that is spelt, and of the columns `also`."""
    changed = {name if field_name(typed) in (name, *also) else typed: old for typed, old in values.items()}
    changed[name] = value
    if is_blank(value) or value == {}:
        del changed[name]
    return changed


def with_tags(values: Values, tags: Mapping[str, str]) -> Values:
    """A tag that is a column of its own stays one. An empty tag is removed."""
    nested = next((unpack(value) for typed, value in values.items() if field_name(typed) == "tags"), None)
    nested = dict(nested) if isinstance(nested, dict) else {}
    changed = dict(values)
    for name, tag in tags.items():
        columns = [typed for typed in values if field_name(typed) == name]
        changed |= dict.fromkeys(columns, tag)
        if not tag:
            nested.pop(name, None)
        elif name in nested or not columns:
            nested[name] = tag
    return with_field(changed, "tags", nested)
