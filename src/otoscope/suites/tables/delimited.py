"""CSV and TSV, whichever program saved them."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from otoscope.core.errors import Problem
from otoscope.suites import limits
from otoscope.suites.tables.rows import (
    HEADER_WITHIN,
    RETYPE,
    Doubtful,
    Row,
    is_header,
    made_a_date,
    no_header,
    require_distinct,
)

_FORMULA_TEXT = re.compile(r'="([^"]*)"')
_SHORTENED = re.compile(r"\d[.,]\d{1,5}E\+[1-9]\d")
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_AUTOMATIC_DATE = re.compile(rf"\d\d?-{_MONTH}|{_MONTH}-\d\d")
_ERROR = re.compile(r"#(N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!)")


def delimited_rows(path: Path, text: str, key_columns: Collection[str]) -> Iterator[Row | Problem]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for delimiter in ",\t;|":
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        if header := _find_header(reader, key_columns):
            break
    else:
        raise no_header(path, key_columns)
    require_distinct(header, f"{path}:{reader.line_num}")
    while True:
        place, start = f"{path}:{reader.line_num + 1}", lines.tell()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield Problem(place, f'has a stray quotation mark ({error}); inside quotes, write " as ""')
            continue
        if lines.tell() - start > limits.ROW_CHARACTERS:
            yield Problem(place, limits.ROW_TOO_LONG)
        elif any(cell.strip() for cell in cells[len(header) :]):
            yield Problem(
                place, f"has {len(cells)} cells under {len(header)} headings; quote cells that hold {delimiter!r}"
            )
        elif any(cell.strip() for cell in cells) and cells != header:
            pairs = zip(header, cells, strict=False)
            yield Row(place, {name: _cell(cell) for name, cell in pairs if name.strip()}, delimiter, in_cells=True)


def _find_header(reader: Iterator[list[str]], key_columns: Collection[str]) -> list[str] | None:
    for _ in range(HEADER_WITHIN + 1):
        try:
            if is_header(cells := next(reader), key_columns):
                return cells
        except csv.Error:
            continue  # A title may have any quotation marks.
        except StopIteration:
            break
    return None


def _cell(text: str) -> str:
    """With what a spreadsheet does to a value undone, or noted."""
    if match := _FORMULA_TEXT.fullmatch(text):
        return match[1]
    if _SHORTENED.fullmatch(text):
        doubt = f"is {text}, which is how a spreadsheet cuts a long number short; {RETYPE}, or write {text.lower()}"
        return Doubtful(text, doubt, usable=False)
    if _ERROR.fullmatch(text):
        return Doubtful(text, f"is the spreadsheet error {text}; fix the cell", usable=False)
    return made_a_date(text) if _AUTOMATIC_DATE.fullmatch(text) else text
