"""`--map`: which column holds which field, where that cannot be guessed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from otoscope.core.errors import InputError
from otoscope.suites.cells import is_blank
from otoscope.suites.evidence import EVIDENCE_COLUMNS
from otoscope.suites.fields import field_names, own_name
from otoscope.suites.tables.rows import TableRows, field_name
from otoscope.suites.text import bad_file

MapSpelling = Mapping[str, str] | Iterable[str] | str | None
"""`{"question": "Frage"}`, `"question=Frage,answer=Antwort"` or a list of such texts."""

_REPLY_FIELDS = ("reply_id", "reply", "finish_reason")
_FIELDS = (*field_names(), *EVIDENCE_COLUMNS, "dimension", "task", *_REPLY_FIELDS)
_LISTS = ("options", "aliases", "option_kinds", "decoys")


@dataclass(frozen=True)
class ColumnMap:
    columns: Mapping[str, str] = field(default_factory=dict)
    """By field. A list's may be several, joined by `+`."""

    @classmethod
    def of(cls, spelling: MapSpelling) -> "ColumnMap":
        if isinstance(spelling, Mapping):
            pairs = [(str(name), str(column)) for name, column in spelling.items()]
        else:
            texts = [spelling] if isinstance(spelling, str) else spelling or ()
            # A column's name may hold a comma.
            entries = [entry for text in texts for entry in re.split(r",(?=\s*\w+\s*=)", text)]
            pairs = [(entry.partition("=")[0], entry.partition("=")[2]) for entry in entries]
        columns: dict[str, str] = {}
        for typed, column in pairs:
            if not column.strip():
                raise InputError(f"--map {typed}: write FIELD=COLUMN, such as question=Frage")
            if (name := own_name(typed)) not in _FIELDS:
                near = get_close_matches(name, _FIELDS, 1)
                advice = f"did you mean {near[0]}?" if near else "write FIELD=COLUMN, such as question=Frage"
                raise InputError(f"--map {typed}={column}: '{typed}' is not a field; {advice}")
            if columns.setdefault(name, column.strip()) != column.strip():
                raise InputError(f"--map names two columns for {name}; keep one")
        return cls(columns)

    def column(self, name: str) -> str | None:
        return field_name(self.columns[name]) if name in self.columns else None

    def on_suite(self, table: TableRows, path: Path) -> TableRows:
        return _renamed(table, path, {name: each for name, each in self.columns.items() if name not in _REPLY_FIELDS})

    def on_replies(self, table: TableRows, path: Path) -> TableRows:
        """The suite's own names for `id` and `condition` hold for replies that use them too."""
        present = _names(table)
        columns = {name: self.columns[name] for name in ("id", "condition") if self.column(name) in present}
        for name, given in (("id", "reply_id"), ("finish_reason", "finish_reason")):
            columns |= {name: self.columns[given]} if given in self.columns else {}
        return _renamed(table, path, columns)


def _names(table: TableRows) -> dict[str, str]:
    return {field_name(name): name for name in dict.fromkeys(name for row in table.rows for name in row.values)}


def _renamed(table: TableRows, path: Path, columns: Mapping[str, str]) -> TableRows:
    """A column that only bears the name of a mapped field is left out: the user has said where that field is."""
    if not columns or not table.rows:
        return table
    present, sources = _names(table), {}
    for name, typed in columns.items():
        several = name in _LISTS and field_name(typed) not in present
        sources[name] = [field_name(each) for each in (typed.split("+") if several else [typed])]
        if absent := [each for each in sources[name] if each not in present]:
            choices = ", ".join(list(present.values())[:30])
            raise bad_file(path, f"has no column '{absent[0]}' for --map {name}={typed}; choose from {choices}")
    used = {each for names in sources.values() for each in names}

    def values_of(values: dict[str, Any]) -> dict[str, Any]:
        cells = {field_name(name): value for name, value in values.items()}
        found = {name: value for name, value in values.items() if field_name(name) not in used}
        found = {name: value for name, value in found.items() if own_name(name) not in sources}
        for name, names in sources.items():
            entries = [cells.get(each) for each in names]
            while entries and is_blank(entries[-1]):
                entries.pop()
            found[name] = entries if len(names) > 1 else cells.get(names[0])
        return found

    return replace(table, rows=tuple(replace(row, values=values_of(row.values)) for row in table.rows))
