"""The form in a reply: a JSON object, or a `name: value` for each field."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from otoscope.scoring.structured.literals import bracketed, literal
from otoscope.scoring.text.normalise import fold_script

_MOST_OBJECTS = 200
_TABLE_ROW = re.compile(r"^ *\|([^|\n]+)\|([^|\n]*)\|? *$", re.M)


def field_key(name: str) -> str:
    """What `Zip code`, `zip_code` and `zipCode` share."""
    return re.sub(r"[\s_*-]+", "", fold_script(name).casefold())


def under_names(given: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    """The fields that were asked for, under their own names."""
    spelt = {field_key(name): value for name, value in given.items() if name not in names}
    found = {name: given.get(name, spelt.get(field_key(name), ...)) for name in names}
    return {name: value for name, value in found.items() if value is not ...}


def form_in_json(text: str, names: Collection[str]) -> dict[str, Any] | None:
    """Of a field that is given twice, the last counts."""
    forms, end = [], 0
    for opens in islice(re.finditer(r"\{|\[(?=\s*\{)", text), _MOST_OBJECTS):
        with suppress(ValueError):
            if opens.start() >= end:
                # What lies within a broken object is no form.
                end = len(text) if re.match(r"""\{\s*["']""", text[opens.start() :][:80]) else end
                end = opens.start() + len(written := bracketed(text, opens.start()))
                value = literal(written)
                forms += [{}] if value == {} else list(_forms(value, names))
    return {name: value for form in forms for name, value in form.items()} if forms else None


def _forms(value: Any, names: Collection[str]) -> Iterator[dict[str, Any]]:
    """A model may put it under a key of its own, such as `form`."""
    if isinstance(value, dict) and (found := under_names(value, names)):
        yield found
    elif isinstance(value, dict):
        yield from (form for each in value.values() for form in _forms(each, names))
    elif isinstance(value, list) and (forms := [form for each in value for form in _forms(each, names)]):
        yield {name: _offered([form.get(name) for form in forms]) for form in forms for name in form}


def _offered(values: list[Any]) -> Any:
    """Forms in one list that give a field different values offer them all, which is no one value."""
    said = [value for at, value in enumerate(values) if value is not None and value not in values[:at]]
    return said if len(said) > 1 else next(iter(said), None)


def form_in_lines(text: str, names: Collection[str]) -> dict[str, Any] | None:
    """
    >>> form_in_lines("- **Caller name**: Ann Clark, amount: $1,200.", ["caller_name", "amount"])
    {'caller_name': 'Ann Clark', 'amount': '$1,200.'}
    """
    if text.count("{") != text.count("}"):
        return None
    spellings = "|".join("[ _-]?".join(map(re.escape, re.split(r"[ _-]|(?<=[a-z])(?=[A-Z])", name))) for name in names)
    # Only at the start of a line or a clause: "Agent name:" is not the field "name".
    label = rf"""(?:^(?:[ \t>#•-]|\d+[.)])*+|[,;{{|，；。.:：] *+)[*"'`]*+({spellings})[*"'`]* ?[:：=]\**"""
    _, *parts = re.split(label, _TABLE_ROW.sub(lambda row: f"{row[1].strip()}:{row[2]}", text), flags=re.I | re.M)
    found = {name: _value(rest) for name, rest in zip(parts[::2], parts[1::2], strict=True)}
    return under_names(found, names) or None


def _value(rest: str) -> Any:
    first, *others = rest.split("\n")
    if not first.strip() and others and re.match(r"\s*[-*•] ", others[0]):
        return [line.strip(" -*•") for line in others if re.match(r"\s*[-*•] ", line)]
    written = first.strip().rstrip(",;")
    with suppress(ValueError):
        if written.startswith(("[", "{")):
            return literal(written)
    return written.strip(" \t*`\"'}")
