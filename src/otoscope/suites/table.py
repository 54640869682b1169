"""A file as rows of named values: JSON Lines, a JSON array, CSV, TSV, xlsx or Parquet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from otoscope.core.errors import Problem
from otoscope.storage.files import from_json
from otoscope.suites import limits
from otoscope.suites.parquet import parquet_rows
from otoscope.suites.rows import HEADER_WITHIN, Row, Table, field_name, is_header, no_header, require_distinct
from otoscope.suites.text import bad_file, read_text
from otoscope.suites.workbook import workbook_rows

__all__ = ["Row", "Table", "field_name", "read_table"]

_TEXT = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", "")


def read_table(path: Path, key_columns: Collection[str], *, embedded: Path | None = None) -> Table:
    """A spreadsheet's header is the first row that has one of `key_columns`. `book.xlsx#Sheet` chooses a sheet.

    Recordings within a Parquet file are stored in the folder `embedded`, and their cells become those files' paths.
    """
    found = list(islice(_rows(path, key_columns, embedded), limits.ROWS + 1))
    if not found:
        raise bad_file(path, "holds no rows")
    if len(found) > limits.ROWS:
        raise bad_file(path, limits.TOO_MANY_ROWS)
    return Table(
        tuple(row for row in found if isinstance(row, Row)),
        tuple(problem for problem in found if isinstance(problem, Problem)),
    )


def _rows(path: Path, key_columns: Collection[str], embedded: Path | None) -> Iterator[Row | Problem]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if book := re.fullmatch(r"(.*\.xls[xm])(?:#(.+))?", path.name, re.I):
        yield from workbook_rows(path.with_name(book[1]), key_columns, book[2])
    elif suffix in (".parquet", ".pq"):
        yield from parquet_rows(path, embedded)
    elif suffix not in _TEXT and path.is_file():
        raise bad_file(path, f"{suffix} files are not read; save it as .xlsx, .csv, .tsv, .json, .jsonl or .parquet")
    elif (text := read_text(path)).strip():
        is_json = suffix not in (".csv", ".tsv") and ("json" in suffix or text.lstrip().startswith(("{", "[")))
        yield from _json_rows(path, text) if is_json else _delimited_rows(path, text, key_columns)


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
        raise no_header(path, key_columns)
    require_distinct(header, f"{path}:{reader.line_num}")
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
        for _, cells in zip(range(HEADER_WITHIN + 1), reader, strict=False):
            if is_header(cells, key_columns):
                return cells
    except csv.Error:
        pass
    return None
