"""The fields that benchmarks' records have in common. A fault is a `ValueError` that names its field."""

import re
from typing import Any

from otoscope.core.item import LETTERS
from otoscope.suites.cells import as_text
from otoscope.suites.options import as_options

_PREFIX = r"[(（]?([A-H])\s*[.．)）、:：]"


def as_record(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("is not an object")
    return value


def text_of(record: dict[str, Any], field: str) -> str:
    text = as_text(record.get(field))
    if not isinstance(text, str) or not text:
        raise ValueError(f"{field} is missing, empty or not text")
    return text


def options_of(record: dict[str, Any]) -> tuple[str, ...]:
    """From a list, or from one string in which an option may run over several lines."""
    value = record.get("options")
    if not value:
        raise ValueError("options is missing or empty")
    if isinstance(value, str) and len(lines := re.split(rf"\n(?=[ \t]*{_PREFIX})", value.strip())[::2]) > 1:
        value = lines
    try:
        options = as_options(value)
        if not all(isinstance(option, str) and option.strip() for option in options) or len(options) < 2:
            raise ValueError("must be two or more texts")
    except ValueError as error:
        raise ValueError(f"options {error}") from None
    # Letters that are still there did not run A, B, C, so the answer's letter is not a position.
    kept = isinstance(value, list) and options == [as_text(option) for option in value]
    letters = [match[1] for option in options if (match := re.match(_PREFIX, option))]
    if kept and len(letters) > len(options) / 2:
        raise ValueError(f"options are lettered {', '.join(letters)}, not {', '.join(LETTERS[: len(options)])}")
    return tuple(option.strip() for option in options)


def keyed_position(record: dict[str, Any], options: tuple[str, ...]) -> int:
    """The option that the letter in `answer` names, even where some option's text is that letter."""
    answer = text_of(record, "answer")
    match = re.fullmatch(r"\(?([A-Z])(?:[.．)）、:：].*)?", answer.upper(), re.S)
    if not match or LETTERS.index(match[1]) >= len(options):
        raise ValueError(f"answer '{answer}' is not the letter of one of the {len(options)} options")
    return LETTERS.index(match[1])
