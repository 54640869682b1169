"""A file as rows of named values: JSON Lines, a JSON array, CSV or TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from otoscope.core.errors import Problem
from otoscope.storage.files import from_json
from otoscope.suites.text import bad_file, read_text

_HEADER_WITHIN = 10
"""Rows that may stand above the header, such as a title."""


@dataclass(frozen=True)
class Row:
    place: str
    values: dict[str, Any]
    """Under the names as typed. A decimal number is the text that was typed too, so 1.50 keeps its zero."""


@dataclass(frozen=True)
class Table:
    rows: tuple[Row, ...]
    problems: tuple[Problem, ...]
    """Rows that could not be read."""


def field_name(typed: str) -> str:
    """
    >>> field_name(" Audio Path ")
    'audio_path'
    """
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def read_table(path: Path, key_columns: Collection[str]) -> Table:
    """A spreadsheet's header is the first row that has one of `key_columns`."""
    suffix = path.suffix.lower()
    if path.is_dir():
        raise bad_file(path, "is a folder; name the file inside it")
    if path.exists() and suffix not in (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ""):
        raise bad_file(path, f"{suffix} files are not read; save it as .jsonl, .json, .csv or .tsv")
    text = read_text(path)
    is_json = suffix not in (".csv", ".tsv") and ("json" in suffix or text.lstrip().startswith(("{", "[")))
    found = (
        list(_json_rows(path, text) if is_json else _delimited_rows(path, text, key_columns)) if text.strip() else []
    )
    if not found:
        raise bad_file(path, "holds no rows")
    return Table(
        tuple(row for row in found if isinstance(row, Row)),
        tuple(problem for problem in found if isinstance(problem, Problem)),
    )


def _parse(text: str) -> Any:
    # pandas writes an empty cell as NaN.
    return from_json(text, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        raise ValueError(f"'{Counter(name for name, _ in pairs).most_common(1)[0][0]}' is given twice")
    return values


def _json_rows(path: Path, text: str) -> Iterator[Row | Problem]:
    if text.lstrip().startswith("["):
        try:
            values = _parse(text)
        except ValueError as error:
            raise bad_file(path, f"is not valid JSON ({error}); mend that place") from None
        for number, value in enumerate(values, 1):
            yield _json_row(f"{path}, row {number}", value)
        return
    # Only these end a line: a JSON string may hold U+2028 and its kin as they are.
    lines = re.split(r"\r\n|\r|\n", text)
    if next(line for line in lines if line.strip()).strip() == "{":
        raise bad_file(path, "holds one indented object; write an array of items, or one item on each line")
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield _json_row(f"{path}:{number}", _parse(line.lstrip("\ufeff")))
            except ValueError as error:
                cause = getattr(error, "msg", error)
                yield Problem(f"{path}:{number}", f"is not valid JSON ({cause}); write one whole object on each line")


def _json_row(place: str, value: object) -> Row | Problem:
    if isinstance(value, dict):
        return Row(place, value)
    return Problem(place, 'is not an object; write each row as {"name": value, ...}')


def _delimited_rows(path: Path, text: str, key_columns: Collection[str]) -> Iterator[Row | Problem]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for delimiter in ",\t;|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
        if header := _find_header(reader, key_columns):
            break
    else:
        raise bad_file(path, f"has no header row with a column named {' or '.join(key_columns)}; add one")
    if repeated := [name for name, count in Counter(map(field_name, header)).items() if name and count > 1]:
        raise bad_file(f"{path}:{reader.line_num}", f"has two columns named '{repeated[0]}'; rename one")
    while True:
        place = f"{path}:{reader.line_num + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield Problem(place, f'has a stray quotation mark ({error}); inside quotes, write " as ""')
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            yield Problem(
                place,
                f"has {len(cells)} cells under {len(header)} headings; quote cells that hold '{delimiter}'",
            )
        elif any(cell.strip() for cell in cells) and cells != header:
            yield Row(place, {name: cell for name, cell in zip(header, cells, strict=False) if name.strip()})


def _find_header(reader: Iterator[list[str]], key_columns: Collection[str]) -> list[str] | None:
    try:
        for _, cells in zip(range(_HEADER_WITHIN + 1), reader, strict=False):
            if sum(bool(cell.strip()) for cell in cells) > 1 and set(map(field_name, cells)) & set(key_columns):
                return cells
    except csv.Error:
        pass
    return None
