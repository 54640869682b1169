"""What to tell the author of a row that states no target, or two."""

import re
from collections.abc import Mapping
from typing import Any

from otoscope.suites.cells import is_blank, unpack
from otoscope.suites.fields import is_given, own_name
from otoscope.suites.targets import FORMS

_NAMED_LIKE = {
    "calls": re.compile(r"(?:^|_|tool|function)calls?$|调用"),
    "rubric": re.compile(r"rubric|criteri"),
    "fields": re.compile(r"(?:^|_)(?:fields?|form|slots)$"),
}
_NO_CALL = ", with [] where no call is right"


def missing_target(values: Mapping[str, Any]) -> str | None:
    """The fault of a row without a target, if its other columns show that it was not meant to have an `answer`."""
    cells = {own_name(typed): value for typed, value in values.items()}
    if any(is_given(form.key, cells.get(form.key)) for form in FORMS):
        return None
    for key, pattern in _NAMED_LIKE.items():
        for typed, value in values.items():
            name = own_name(typed)
            if name != key and pattern.search(name) and (_is_json(value) or (name == "rubrics" and value)):
                advice = f"if '{typed}' holds what is expected, rename it to {key} or pass --map {key}={typed}"
                return f"{key} is missing; {advice}"
    tools = cells.get("tools")
    if not is_blank(tools) and (_is_json(tools) or str(tools).strip().lower().endswith(".json")):
        return f"has tools, but calls is missing or empty; add the expected calls{_NO_CALL}"
    if "answer" not in cells and (empty := [key for key in _NAMED_LIKE if key in cells]):
        return f"{' or '.join(empty)} is empty; fill it in{_NO_CALL * ('calls' in empty)}"
    return None


def second_target(others: Mapping[str, Any]) -> str | None:
    """Among the columns that the row's own form does not read, one that states a target too. Plain text is a tag."""
    return next((name for name, value in others.items() if own_name(name) in _NAMED_LIKE and _is_json(value)), None)


def _is_json(value: Any) -> bool:
    return isinstance(unpack(value), list | dict)
