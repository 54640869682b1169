"""Values as people type them: lists in one cell, times as mm:ss, numbers for text."""

import ast
import json
import math
import re
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError

from otoscope.core.span import Span
from otoscope.storage.files import from_json


def is_blank(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return json.dumps(value)
    return str(value).strip() if isinstance(value, str | int | float) else value


def unpack(value: Any) -> Any:
    """The list or object that a cell spells in JSON or as Python prints it; other values as they are."""
    if isinstance(value, str) and value.strip().startswith(("[", "{")):
        try:
            return from_json(value, parse_float=str)
        except ValueError:
            # NumPy prints a list without commas, which Python would join into one string.
            if not re.search(r"['\"]\s+['\"]", value):
                try:
                    return ast.literal_eval(value.strip())
                except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                    pass
    return value


def as_list(value: Any) -> Any:
    """A list, or a cell whose entries are parted by line ends or `|`."""
    value = unpack(value)
    if isinstance(value, str):
        if re.match(r"""\s*(\[\s*["'{]|\{)""", value):
            raise ValueError('is not valid JSON; write ["first", "second"] or first|second')
        return [entry for entry in (value.splitlines() if "\n" in value.strip() else value.split("|")) if entry.strip()]
    return value if isinstance(value, list | tuple) else [value]


def as_seconds(value: Any) -> float:
    """
    >>> as_seconds("02:05,25"), as_seconds(125.25)
    (125.25, 125.25)
    """
    try:
        parts = [float(part) for part in str(value).strip().replace(",", ".").split(":")]
    except ValueError:
        parts = []
    if not 0 < len(parts) <= 3 or not all(math.isfinite(part) and part >= 0 for part in parts):
        raise ValueError(f"'{value}' is no time; write seconds or mm:ss")
    return float(sum(part * 60**place for place, part in enumerate(reversed(parts))))


def as_span(value: Any) -> Span:
    if isinstance(value, dict) and {"start", "end"} <= set(value):
        value = [value["start"], value["end"]]
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("must hold intervals as [[start, end], ...]")
    span = Span(*map(as_seconds, value))
    if span.duration <= 0:
        raise ValueError(f"[{span.start:g}, {span.end:g}] does not end after it starts; write [start, end]")
    return span


Text = Annotated[str, BeforeValidator(as_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(as_list)]
Seconds = Annotated[float, BeforeValidator(as_seconds)]
Interval = Annotated[Span, BeforeValidator(as_span)]


def complaints(error: ValidationError) -> list[str]:
    """Each of pydantic's findings as a sentence about the field."""
    sentences = []
    for finding in error.errors(include_url=False):
        name = " ".join(f"entry {step + 1}" if isinstance(step, int) else step for step in finding["loc"])
        if finding["type"] == "missing":
            sentences.append(f"{name} is missing or empty; add it")
        elif finding["type"] == "value_error":
            sentences.append(f"{name} {finding['ctx']['error']}".strip())
        else:
            sentences.append(f"{name}: {finding['msg'].lower()}, not {str(finding['input'])[:60]!r}")
    return sentences
