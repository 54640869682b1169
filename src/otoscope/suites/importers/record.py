"""The fields that benchmarks' records have in common. A fault is a `ValueError` that names its field."""

import re
from typing import Any

from otoscope.core.target import LETTERS
from otoscope.suites.cells import as_text, unpack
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


def tags_of(record: dict[str, Any], *fields: str, **renamed: str) -> dict[str, str]:
    """Those of the fields that are filled, named as the suite reader would name them."""
    named = renamed | {field.replace("-", "_"): field for field in fields}
    return {tag: value for tag, field in named.items() if (value := as_tag(record.get(field)))}


def as_tag(value: object) -> str:
    """MMAU wraps some categories in a list, and its mirrors print that list."""
    entries = unpack(value)
    entries = entries if isinstance(entries, list) else [entries]
    return ", ".join(sorted(str(entry).strip() for entry in entries if entry is not None))


def options_of(record: dict[str, Any], field: str = "options") -> tuple[str, ...]:
    """From a list, or from one string in which an option may run over several lines."""
    value = unpack(record.get(field))
    if not value:
        raise ValueError(f"{field} is missing or empty")
    if isinstance(value, str) and len(lines := re.split(rf"\n(?=[ \t]*{_PREFIX})", value.strip())[::2]) > 1:
        value = lines
    try:
        options = as_options(value)
        if not all(isinstance(option, str) and option.strip() for option in options) or len(options) < 2:
            raise ValueError("must be two or more texts")
    except ValueError as error:
        raise ValueError(f"{field} {error}") from None
    # Letters that are still there did not run A, B, C, so the answer's letter is not a position.
    kept = isinstance(value, list) and options == [as_text(option) for option in value]
    letters = [match[1] for option in options if (match := re.match(_PREFIX, option))]
    if kept and len(letters) > len(options) / 2:
        # Where one option merely lacks its letter, the others still stand in their places.
        if any(match[1] != LETTERS[at] for at, option in enumerate(options) if (match := re.match(_PREFIX, option))):
            raise ValueError(f"{field} are lettered {', '.join(letters)}, not {', '.join(LETTERS[: len(options)])}")
        options = [re.sub(rf"^{_PREFIX}\s*(?=\S)", "", option) for option in options]
    return tuple(option.strip() for option in options)


def keyed_position(record: dict[str, Any], options: tuple[str, ...], field: str = "answer") -> int:
    """The option that the letter in `field` names, even where some option's text is that letter."""
    answer = text_of(record, field)
    match = re.fullmatch(r"\(?([A-Z])(?:[.．)）、:：].*)?", answer.upper(), re.S)
    if not match or LETTERS.index(match[1]) >= len(options):
        raise ValueError(f"{field} '{answer}' is not the letter of one of the {len(options)} options")
    return LETTERS.index(match[1])


def keyed_kinds(options: tuple[str, ...], right: int) -> tuple[str, ...]:
    """A key of letters accepts only one of identical options, which the answer's text does not tell."""
    repeated = options.count(options[right]) > 1
    return tuple("correct" if at == right else "" for at in range(len(options))) if repeated else ()
