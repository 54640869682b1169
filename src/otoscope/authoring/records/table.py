"""Reading a table of records, and matching its rows to recordings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile
from pathlib import Path

from otoscope.core.errors import BadFile
from otoscope.report.figures import count, first_few
from otoscope.scoring.structured.values import same_value, says_nothing
from otoscope.suites.answers import accepted_answers, as_answer
from otoscope.suites.cells import as_text, is_blank, with_decimal_point
from otoscope.suites.tables.read import Row, field_name, read_table
from otoscope.suites.tables.rows import doubts
from otoscope.suites.text import bad_file, decoding

_KEYS = ("recording", "录音", "錄音", "file", "filename", "file_name", "audio")
"""The first of these that the table has names the recordings."""
_SUFFIX = re.compile(r"\.(?:[a-z][a-z0-9]{1,3}|3gp)$")
_ROW_NUMBERS = re.compile(r"unnamed:_\d+|__index_level_\d+__")
"""What pandas calls a column that has no heading."""

_NO_VALUE = ("NaN", "nan", "NaT", "\\N")
"""As pandas and databases write it."""
_MOST_NAMED = 50

Record = dict[str, tuple[str, ...]]
"""By column, the accepted values of one recording. A cell without a value is not in it."""


@dataclass(frozen=True)
class RecordTable:
    path: Path
    key: str
    columns: dict[str, str]
    """The facts' names as they are typed, by `field_name`."""
    rows: tuple[Row, ...]

    @classmethod
    def read(cls, path: Path, encoding: str | None, say: Callable[[str], None]) -> "RecordTable":
        with decoding(encoding) as readings:
            table = read_table(path, _KEYS)
        for file, reading in readings.items():
            say(f"{file}: {reading}; if that is garbled, name the encoding with --encoding")
        if not all(problem.warning for problem in table.problems):
            raise BadFile(table.problems)
        typed = dict.fromkeys(name for row in table.rows for name in row.values)
        names = {field_name(name): " ".join(name.split()) for name in reversed(typed)}
        if (key := next((name for name in _KEYS if name in names), None)) is None:
            raise bad_file(path, "has no column named recording; add one that holds each recording's file name")
        facts = [name for name in map(field_name, typed) if name and name != key and not _ROW_NUMBERS.fullmatch(name)]
        if not facts:
            raise bad_file(path, f"has no column but {key}; add one for each fact")
        return cls(path, key, {name: names[name] for name in facts}, table.rows)

    def records(self, recordings: Collection[Path], say: Callable[[str], None]) -> dict[Path, Record]:
        """Every row that is not used, and every recording without one, is named."""
        index: dict[str, list[Path]] = defaultdict(list)
        for recording in recordings:
            index[_without_zeros(_parts(recording.stem)[-1])].append(recording)
        claims: dict[Path, list[tuple[Row, bool]]] = defaultdict(list)
        strays: list[Row] = []
        for row in self.rows:
            found, elsewhere = _named(self._name(row), index)
            if len(found) > 1:
                choices = first_few([str(each) for each in found])
                say(f"{row.place}: '{self._name(row)}' could be {choices}, and is not used; add its folder or suffix")
            elif found:
                claims[found[0]].append((row, elsewhere))
            else:
                strays.append(row)
        if not claims:
            given, example = first_few([f"'{self._name(row)}'" for row in self.rows]), min(recordings).stem
            raise bad_file(self.path, f"no row names one recording: it has {given}; write names such as {example}")
        records = {}
        for recording, own in claims.items():
            # "feb/001" is not "jan/001.wav" while another row is; on its own, it may be a folder that has moved.
            best = min(elsewhere for _, elsewhere in own)
            strays += [row for row, elsewhere in own if elsewhere > best]
            records[recording] = self._record([row for row, elsewhere in own if elsewhere == best], say)
        for row in strays[:_MOST_NAMED]:
            name = self._name(row)
            doubt = "".join(f"; it {cell.doubt}" for cell in doubts(self._cells(row).get(self.key)))
            say(f"{row.place}: '{name}' matches no recording{doubt}" if name else f"{row.place}: names no recording")
        if more := strays[_MOST_NAMED:]:
            say(f"{self.path}: {len(more)} more rows match no recording: {first_few(list(map(self._name, more)))}")
        if missing := sorted(each.name for each in recordings if each not in records):
            named = ", ".join(missing[:_MOST_NAMED]) + ", ..." * (len(missing) > _MOST_NAMED)
            say(f"{self.path} has no row for {count(len(missing), 'recording')}: {named}")
        return records

    def _cells(self, row: Row) -> dict[str, object]:
        return {field_name(name): cell for name, cell in row.values.items()}

    def _name(self, row: Row) -> str:
        return "" if is_blank(cell := self._cells(row).get(self.key)) else str(as_text(cell))

    def _record(self, rows: list[Row], say: Callable[[str], None]) -> Record:
        record: Record = {}
        disputed: set[str] = set()
        for row in rows:
            differing = []
            for column, values in self._values(row, say):
                if not same_value(record.setdefault(column, values)[0], values[0]):
                    differing.append(column)
            if row is not rows[0]:
                told = f"; they differ in {', '.join(differing)}, which is not asked" if differing else ""
                say(f"{row.place}: '{self._name(row)}' already has a row at {rows[0].place}{told}; keep one")
            disputed.update(differing)
        return {column: record[column] for column in self.columns.values() if column in record.keys() - disputed}

    def _values(self, row: Row, say: Callable[[str], None]) -> Iterator[tuple[str, tuple[str, ...]]]:
        cells = self._cells(row)
        for name, column in self.columns.items():
            if says_nothing(cell := cells.get(name)) or cell in _NO_VALUE:
                continue
            try:
                if damaged := [each for each in doubts(cell) if not each.usable]:
                    raise ValueError(damaged[0].doubt)
                if isinstance(cell, dict):
                    raise ValueError("holds an object; give each fact a column")
                values = [" ".join(value.split()) for value in accepted_answers(as_answer(cell))]
            except ValueError as error:
                say(f"{row.place}: {column} {error}. It is not asked")
                continue
            if values := [_as_said(value, in_cell=row.in_cells) for value in values if value]:
                yield column, tuple(values)


def _as_said(value: str, *, in_cell: bool) -> str:
    """
    >>> [_as_said(value, in_cell=True) for value in ("12,50", "1.35E+02", "135.0", "12E34")]
    ['12.50', '135', '135', '12E34']
    """
    if re.fullmatch(r"-?[1-9]\.[0-9]+[eE][-+][0-9]{1,2}", value):
        return f"{Decimal(value):f}"
    return (in_cell and with_decimal_point(value)) or re.sub(r"^([0-9]+)\.0$", r"\1", value)


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]+", unicodedata.normalize("NFKC", path).casefold())


def _without_zeros(stem: str) -> str:
    """A spreadsheet makes 17 of 0017, and pandas 17.0."""
    return re.sub(r"^0*(\d+)(?:\.0)?$", r"\1", stem)


def _named(typed: str, index: dict[str, list[Path]]) -> tuple[list[Path], bool]:
    """The recordings that fit a name best, and whether the name gives another folder than theirs."""
    *folders, name = _parts(typed)
    found = index.get(_without_zeros(name)) or index.get(_without_zeros(_SUFFIX.sub("", name)), [])

    def fit(recording: Path) -> tuple[int, bool, bool]:
        *own, file = _parts(str(recording))
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(reversed(folders), reversed(own), strict=False))
        return len(list(shared)), file == name, Path(file).stem in (name, _SUFFIX.sub("", name))

    best = max(map(fit, found), default=(0, False, False))
    return [each for each in found if fit(each) == best], bool(folders) and not best[0]
