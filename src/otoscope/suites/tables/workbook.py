"""An xlsx workbook's rows, as the text that its cells show."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from otoscope.core.errors import Problem
from otoscope.suites import limits
from otoscope.suites.tables.number_formats import shown
from otoscope.suites.tables.rows import HEADER_WITHIN, RETYPE, Doubtful, Row, is_header, no_header, require_distinct
from otoscope.suites.text import bad_file, read_start

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_UNCALCULATED = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
"""The mark of a writer that calculates nothing. XlsxWriter stores 0 as the value of every formula."""
_REGIONAL = {*range(27, 37), *range(50, 82)}
"""Built-in formats of East Asian and Thai Excel. openpyxl calls them General, which would give a date as 45356."""
_CHINESE = {31: "yyyy年m月d日", 32: "h时mm分", 33: "h时mm分ss秒", 57: "yyyy年m月", 58: "m月d日"}
_MISSPELT = {44: '"$"#,##0.00;("$"#,##0.00)', 47: "mm:ss.0"}
"""In openpyxl's table of built-in formats."""
_LONGEST_CELL = 32_767
_LAST_ROW = 1_048_576
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError, TypeError, SyntaxError)


def workbook_rows(path: Path, key_columns: Collection[str], sheets: str | None) -> list[Row | Problem]:
    """Those of the one visible sheet that has a header, or of `sheets`, which are names parted by commas."""
    if read_start(path).startswith(b"\xd0\xcf\x11\xe0"):
        raise bad_file(path, "has a password or is an old .xls file; save it as .xlsx without a password")
    try:
        with zipfile.ZipFile(path) as archive:
            # zipfile unpacks no more than a member states.
            if sum(member.file_size for member in archive.infolist()) > limits.FILE_BYTES:
                raise bad_file(path, limits.TOO_LARGE)
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            return list(_rows(path, file, key_columns, sheets))
    except (*_DAMAGE, RuntimeError) as error:
        raise bad_file(path, f"is not a whole xlsx workbook ({str(error)[:80]}); save it again") from None


def _rows(path: Path, file: Any, key_columns: Collection[str], sheets: str | None) -> Iterator[Row | Problem]:
    from openpyxl import load_workbook

    with (
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book,
        closing(load_workbook(file, read_only=True, keep_links=False)) as formulas,
    ):
        # Otherwise openpyxl turns these numbers into dates, and one that is out of range into an error.
        book._date_formats = book._timedelta_formats = set()
        # openpyxl reports the mark as set in a workbook that lacks it.
        parts = (book._archive.read(name) for name in book._archive.namelist() if name.endswith("workbook.xml"))
        placeholders = (None, 0) if any(map(_UNCALCULATED.search, parts)) else (None,)
        found = {sheet.title: _Sheet(sheet, formulas[sheet.title], placeholders) for sheet in book.worksheets}
        if sheets is None:
            names = [name for name, sheet in found.items() if sheet.visible and sheet.has_header(key_columns)]
            if len(names) > 1:
                choices = f"'{path.name}#{names[0]}' or '{path.name}#{','.join(names)}'"
                raise bad_file(path, f"has {len(names)} sheets that could be meant; name them, as in {choices}")
            if not names:
                raise no_header(path, key_columns)
        else:
            names = [sheets] if sheets in found else list(dict.fromkeys(map(str.strip, sheets.split(","))))
        for name in names:
            if name not in found:
                raise bad_file(path, f"has no sheet '{name}'; choose from {', '.join(found)}")
            yield from found[name].rows(f"{path}#{name}" if len(found) > 1 else str(path), key_columns)


class _Sheet:
    def __init__(self, sheet: Any, formulas: Any, placeholders: tuple[int | None, ...]) -> None:
        self._sheet, self._formulas, self._placeholders = sheet, formulas, placeholders
        self.visible = sheet.sheet_state == "visible"
        # Some writers state a wrong size, and the rows beyond it would be lost.
        sheet.reset_dimensions()
        formulas.reset_dimensions()

    def has_header(self, key_columns: Collection[str]) -> bool:
        rows = islice(self._sheet.iter_rows(), HEADER_WITHIN + 1)
        return any(is_header([self._text(cell) for cell in cells], key_columns) for cells in rows)

    def rows(self, place: str, key_columns: Collection[str]) -> Iterator[Row | Problem]:
        header: list[str] = []
        for number, cells, merged in self._cells(place):
            if not header:
                if is_header(cells, key_columns):
                    require_distinct(header := cells, f"{place}, row {number}")
                elif number > HEADER_WITHIN:
                    break
            elif sum(map(len, cells)) > limits.ROW_CHARACTERS:
                yield Problem(f"{place}, row {number}", limits.ROW_TOO_LONG)
            elif cells != header:
                # A cell that is merged down several rows, such as their recording, belongs to each.
                filled = dict(enumerate(cells)) | merged
                values = {name: filled.get(at, "") for at, name in enumerate(header) if name.strip()}
                yield Row(f"{place}, row {number}", values, in_cells=True)
        if not header:
            raise no_header(place, key_columns)

    def _cells(self, place: str) -> Iterator[tuple[int, list[str], dict[int, str]]]:
        """Each row that is not empty: its number, its cells, and by column what is merged into it from above."""
        from openpyxl.utils import range_boundaries

        with self._sheet._get_source() as source:  # A read-only sheet does not offer its merged cells.
            markup = source.read()
        starts: dict[int, list[tuple[int, int]]] = {}
        for area in _MERGED.findall(markup):
            left, top, _, bottom = range_boundaries(area.decode())
            starts.setdefault(top, []).append((left - 1, bottom))
        formulas = self._formulas.iter_rows() if _FORMULA.search(markup) else repeat(())
        del markup
        above: dict[int, tuple[str, int]] = {}
        for number, (row, typed) in enumerate(zip(self._sheet.iter_rows(), formulas, strict=False), 1):
            if number > _LAST_ROW:
                raise bad_file(place, limits.TOO_MANY_ROWS)
            cells = [self._text(cell) for cell in row[: limits.COLUMNS + 1]]
            for at, formula in enumerate(typed[: len(cells)]):
                if formula.data_type == "f" and row[at].value in self._placeholders and row[at].data_type == "n":
                    doubt = (
                        "is a formula that was never calculated; type its value, or recalculate the file and save it"
                    )
                    cells[at] = Doubtful(str(formula.value), doubt, usable=False)
            if any(cell.strip() for cell in cells):
                yield number, cells, {at: text for at, (text, bottom) in above.items() if number <= bottom}
            above |= {at: (cells[at], bottom) for at, bottom in starts.get(number, ()) if at < len(cells)}

    def _text(self, cell: Any) -> str:
        from openpyxl.utils.datetime import to_excel
        from openpyxl.utils.escape import unescape

        value, epoch = cell.value, self._sheet.parent.epoch
        if value is None:
            return ""
        if cell.data_type == "e":
            return Doubtful(value, f"is the spreadsheet error {value}; fix the cell", usable=False)
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, str) and len(value) == _LONGEST_CELL:
            return Doubtful(
                value, "fills its cell, so its end was probably cut off; use JSON Lines for long texts", usable=False
            )
        if isinstance(value, str):
            return str(unescape(value)).encode("utf-8", "replace").decode()
        number, built_in = (
            value if isinstance(value, int | float) else to_excel(value, epoch),
            cell.style_array.numFmtId,
        )
        if built_in in _REGIONAL:
            text = shown(number, _CHINESE.get(built_in, "General"), epoch)
            doubt = f"has a regional format, and is read as {text}; {RETYPE}"
            return text if isinstance(text, Doubtful) else Doubtful(text, doubt, usable=built_in in _CHINESE)
        return shown(number, _MISSPELT.get(built_in, cell.number_format), epoch)
