"""Values as people type them: lists in one cell, times as mm:ss, numbers for text."""

import ast
import json
import math
import re
import unicodedata
import warnings
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from otoscope.core.span import Span
from otoscope.storage.files import from_json, mistyped_character
from otoscope.suites.tables.rows import DecimalText

_REQUIRED = ("question", "answer")
_TIME = re.compile(r"((?:\d{1,6}:){0,2}(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s?(?:s|secs?|seconds?|秒)?", re.I)


class FieldGroup(BaseModel):
    """A group of fields that takes no others."""

    model_config = ConfigDict(extra="forbid")


def is_blank(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return json.dumps(value)
    return without_colours(str(value)).strip().strip("\0") if isinstance(value, str | int | float) else value


def without_colours(text: str) -> str:
    """Text that was copied from a terminal's log has its escape codes."""
    return re.sub(r"\x1b\[[\d;]{0,20}m", "", text) if "\x1b" in text else text


def keyword(value: object) -> str:
    """
    >>> keyword(" Logical Reasoning. "), keyword("ｌｅｎｇｔｈ")
    ('logical_reasoning', 'length')
    """
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", str(value)).strip().rstrip(".。").lower())


def unpack(value: Any) -> Any:
    """The list or object that a cell spells in JSON or as Python prints it; other values as they are."""
    if isinstance(value, str) and value.strip().startswith(("[", "{")):
        try:
            return from_json(value, parse_float=DecimalText)
        except ValueError:
            # NumPy prints a list without commas, which Python would join into one string.
            if not re.search(r"['\"]\s+['\"]", value):
                try:
                    with warnings.catch_warnings(action="ignore"):
                        literal = ast.literal_eval(value.strip())
                    # "[...]" and "{1}" are a transcriber's marks, not Python.
                    return (
                        json.loads(json.dumps(literal), parse_float=DecimalText)
                        if isinstance(literal, list | dict)
                        else value
                    )
                except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                    pass
    return value


def not_json(text: str) -> str:
    """The complaint about a cell that `unpack` could not read."""
    try:
        json.loads(text)
    except (ValueError, RecursionError) as error:
        if cause := mistyped_character(text, getattr(error, "pos", 0)):
            return f"is not valid JSON ({cause})"
    return "is not valid JSON"


def as_list(value: Any) -> Any:
    """A list, or a cell whose entries are parted by line ends or `|`."""
    value = unpack(value)
    if isinstance(value, str):
        if re.match(r"""\s*(\[\s*["'{]|\{)""", value):
            raise ValueError(f'{not_json(value)}; write ["first", "second"] or first|second')
        return [entry for entry in (value.splitlines() if "\n" in value.strip() else value.split("|")) if entry.strip()]
    return value if isinstance(value, list | tuple) else [value]


def as_seconds(value: Any) -> float:
    """
    >>> as_seconds("02:05,25"), as_seconds(125.25), as_seconds("13 s")
    (125.25, 125.25, 13.0)
    """
    match = _TIME.fullmatch(unicodedata.normalize("NFKC", str(value)).strip().replace(",", "."))
    parts = [float(part) for part in match[1].split(":")] if match else []
    if not parts or not math.isfinite(parts[0]) or any(part >= 60 for part in parts[1:]):
        raise ValueError(f"'{str(value)[:40]}' is no time; write seconds or mm:ss")
    return round(sum(part * 60**place for place, part in enumerate(reversed(parts))), 9) if parts[1:] else parts[0]


def with_decimal_point(text: str) -> str | None:
    """The number that `text` can only be if its comma is a decimal comma.

    >>> with_decimal_point("3,5"), with_decimal_point("0,125 kg"), with_decimal_point("3,000")
    ('3.5', '0.125 kg', None)
    """
    if re.fullmatch(r"[$€£¥]? ?-?(\d+,(\d\d?|\d{4,})|0,\d+|\d{1,3}(\.\d{3})+,\d+)(\s?[^\d,]{1,12})?", text):
        return re.sub(r"(?<=\d)\.(?=\d)", "", text).replace(",", ".")
    return None


def as_span(value: Any) -> Span:
    if isinstance(value, dict) and {"start", "end"} <= set(value):
        value = [value["start"], value["end"]]
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("must be time intervals, written as [[start, end], ...]")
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
            advice = f"add it, or name its column with --map {name}=COLUMN" if name in _REQUIRED else "add it"
            sentences.append(f"{name} is missing or empty; {advice}")
        elif finding["type"] == "value_error":
            sentences.append(f"{name} {finding['ctx']['error']}".strip())
        else:
            sentences.append(f"{name}: {finding['msg'].lower()}, not {str(finding['input'])[:60]!r}")
    return sentences
