"""What every file of rows is read into."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from otoscope.core.errors import Problem
from otoscope.suites import limits
from otoscope.suites.text import bad_file

HEADER_WITHIN = 20
"""Rows that may stand above the header, such as a title."""
RETYPE = "format the column as Text and type it again"


@dataclass(frozen=True)
class Row:
    place: str
    values: dict[str, Any]
    """Under the names as typed. A decimal number is the text that was typed too, so 1.50 keeps its zero."""
    delimiter: str | None = None
    """That of a CSV or TSV file. Regions that write decimal commas part their cells with semicolons."""
    in_cells: bool = False
    """From a spreadsheet, which cannot tell an empty text from none."""


@dataclass(frozen=True)
class TableRows:
    rows: tuple[Row, ...]
    problems: tuple[Problem, ...]
    """Rows that could not be read, and warnings."""


class DecimalText(str):
    """A number with a decimal point, as it was typed. Where types matter, it is told from a text by this class."""


class Doubtful(str):
    """A cell that may not hold what was typed. That matters only in a column that is used."""

    doubt: str
    usable: bool

    def __new__(cls, text: str, doubt: str = "", *, usable: bool = True) -> Self:
        cell = super().__new__(cls, text)
        cell.doubt, cell.usable = doubt, usable
        return cell


def made_a_date(text: str) -> Doubtful:
    """A spreadsheet turns a score or a fraction into a date without asking."""
    remedy = f"{RETYPE}, a date as in 4 March"
    return Doubtful(text, f"is the date {text}, which Excel also makes of 3-4 or 1/2; {remedy}", usable=False)


@lru_cache(maxsize=4096)
def field_name(typed: str) -> str:
    """
    >>> field_name(" Audio Path ")
    'audio_path'
    """
    return re.sub(r"[\s-]+", "_", re.sub("[\ufeff\u200b]", "", typed).strip().lower())


def doubts(value: object) -> list[Doubtful]:
    """Those of a cell, or of a list of cells."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, Doubtful)]


def is_header(cells: Sequence[str], key_columns: Collection[str]) -> bool:
    return sum(bool(cell.strip()) for cell in cells) > 1 and any(field_name(cell) in key_columns for cell in cells)


def require_distinct(header: Sequence[str], place: str) -> None:
    if len(header) > limits.COLUMNS and any(name.strip() for name in header[limits.COLUMNS :]):
        raise bad_file(place, f"has more than {limits.COLUMNS:,} columns, the most that are read; remove some")
    if repeated := [name for name, count in Counter(map(field_name, header)).items() if name and count > 1]:
        raise bad_file(place, f"has two columns named '{repeated[0]}'; rename one")


def no_header(place: object, key_columns: Collection[str]) -> Exception:
    key = next(iter(key_columns))
    flag = {"question": "question", "id": "reply_id"}.get(key)
    advice = f"add one, or name it with --map {flag}=COLUMN" if flag else "check the name in --map"
    if key == "recording" and len(key_columns) > 1:
        advice = "add one that holds each recording's file name, beside a column for each fact"
    return bad_file(place, f"has no header row with a column named {key}; {advice}")
