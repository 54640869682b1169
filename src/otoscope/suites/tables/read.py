"""A file as rows of named values: JSON Lines, a JSON array, CSV, TSV, xlsx or Parquet."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from otoscope.core.errors import Problem
from otoscope.suites import limits
from otoscope.suites.tables.delimited import delimited_rows
from otoscope.suites.tables.json_rows import json_rows
from otoscope.suites.tables.parquet import parquet_rows
from otoscope.suites.tables.rows import Row, TableRows, field_name
from otoscope.suites.tables.workbook import workbook_rows
from otoscope.suites.text import bad_file, read_text

__all__ = ["Row", "TableRows", "field_name", "read_table"]

_TEXT = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", "")


def read_table(path: Path, key_columns: Collection[str], *, embedded: Path | None = None) -> TableRows:
    """A spreadsheet's header is the first row that has one of `key_columns`. `book.xlsx#Sheet` chooses a sheet.

    Recordings within a Parquet file are stored in the folder `embedded`, and their cells become those files' paths.
    """
    found = list(islice(_rows(path, key_columns, embedded), limits.ROWS + 1))
    if not found:
        raise bad_file(path, "holds no rows")
    if len(found) > limits.ROWS:
        raise bad_file(path, limits.TOO_MANY_ROWS)
    return TableRows(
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
        if suffix in (".jsonl", ".ndjson") and text.count("\n{") >= limits.ROWS:
            raise bad_file(path, limits.TOO_MANY_ROWS)
        is_json = suffix not in (".csv", ".tsv") and ("json" in suffix or text.lstrip().startswith(("{", "[")))
        yield from (json_rows if is_json else delimited_rows)(path, text, key_columns)
