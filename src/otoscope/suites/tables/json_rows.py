"""JSON Lines, and JSON that holds an array of rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from otoscope.core.errors import Problem
from otoscope.storage.files import from_json
from otoscope.suites import limits
from otoscope.suites.tables.rows import DecimalText, Row, field_name
from otoscope.suites.text import bad_file


def json_rows(path: Path, text: str, key_columns: Collection[str]) -> Iterator[Row | Problem]:
    # Only these end a line: a JSON string may hold U+2028 and its kin as they are.
    lines = ((number, line) for number, line in enumerate(re.split(r"\r*\n|\r", text), 1) if line.strip())
    if (values := _document(path, text, key_columns)) is not None:
        for number, value in enumerate(values, 1):
            place = f"{path}, row {number}"
            too_long = len(text) > limits.ROW_CHARACTERS and len(str(value)) > limits.ROW_CHARACTERS
            yield Problem(place, limits.ROW_TOO_LONG) if too_long else _row(place, value)
        return
    for number, line in lines:
        place = f"{path}:{number}"
        if len(line) > limits.ROW_CHARACTERS:
            yield Problem(place, limits.ROW_TOO_LONG)
            continue
        try:
            yield _row(place, _parse(line.lstrip("\ufeff").rstrip().removesuffix(",")))
        except ValueError as error:
            cause = getattr(error, "msg", error)
            yield Problem(place, f"is not valid JSON ({cause}); write one whole object on each line")


def _document(path: Path, text: str, key_columns: Collection[str]) -> list[Any] | None:
    """The rows of a file that is one JSON value, such as `[...]` or `{"data": [...]}`; `None` for JSON Lines."""
    value = None
    if re.match(r"\s*(\[|\{[ \t]*[\r\n])", text):
        try:
            value = _parse(text)
        except ValueError as error:
            raise bad_file(path, f"is not valid JSON ({error}); fix that place, or put each row on one line") from None
    elif "\n" not in text.strip():
        with suppress(ValueError):
            if len(wrapped := _wrapped(_parse(text), key_columns)) == 1:
                return wrapped[0]
    if not isinstance(value, dict):
        return value
    if len(wrapped := _wrapped(value, key_columns)) > 1:
        raise bad_file(path, "holds several arrays of rows; keep one")
    return wrapped[0] if wrapped else [value]


def _wrapped(value: Any, key_columns: Collection[str]) -> list[list[Any]]:
    def is_row(each: Any) -> bool:
        return isinstance(each, dict) and any(field_name(name) in key_columns for name in each)

    if not isinstance(value, dict) or is_row(value):
        return []
    return [each for each in value.values() if isinstance(each, list) and each and is_row(each[0])]


def _parse(text: str) -> Any:
    # pandas writes an empty cell as NaN.
    return from_json(text, parse_float=DecimalText, parse_constant=lambda _: None, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        raise ValueError(f"'{Counter(name for name, _ in pairs).most_common(1)[0][0]}' is given twice")
    return values


def _row(place: str, value: object) -> Row | Problem:
    if isinstance(value, dict):
        return Row(place, value)
    return Problem(place, 'is not an object; write each row as {"name": value, ...}')
