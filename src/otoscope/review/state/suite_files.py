"""The files of a suite under review: its rows, those that were rejected, and the journal's folder."""

import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.pipeline.suite_checks import require_valid
from otoscope.review.state.lines import Values, parse, spell
from otoscope.storage.files import replacing, sync_folder
from otoscope.suites.read import read_suite, suite_table
from otoscope.suites.tables.rows import Row, TableRows, field_name
from otoscope.suites.text import read_start, read_text
from otoscope.suites.withheld import require_answers


@dataclass(frozen=True)
class SuiteLine:
    text: str
    item: Item
    rejected: bool = False

    @property
    def values(self) -> Values:
        return parse(self.text)


class SuiteFiles:
    """All lie side by side, so that a row's relative paths hold in each."""

    def __init__(self, source: Path) -> None:
        self.source = source
        book = re.fullmatch(r"(.*\.xls[xm])#(.+)", source.name, re.I)
        name, sheet = book.groups() if book else (source.name, "")
        self.source_file = source.with_name(name)
        copy = "-".join(filter(None, [Path(name.removesuffix(".gz")).stem, sheet]))
        self.suite = source if _is_json_lines(source) else source.with_name(f"{copy}.reviewed.jsonl")
        self.rejected = self.suite.with_suffix(".rejected.jsonl")
        self.folder = self.suite.with_suffix(".review")
        self.journal = self.folder / "journal.jsonl"
        self._shadowed: list[str] = []

    def copy_source(self) -> str | None:
        """Any other format is left as it is, and copied once. Returns what the user should know of that."""
        if self.suite == self.source:
            return None
        if self.suite.exists():
            if self.source_file.exists() and self.source_file.stat().st_mtime > self._copied_at():
                return f"warning: {self.source} has changed since it was copied; the review goes on in {self.suite}"
            return f"The review of {self.source} goes on in {self.suite}"
        table = suite_table(self.source)
        require_valid((found := read_suite(self.source, table, join_rows=False)).problems)
        require_answers(found, "a review")
        try:
            lines = [spell(row.values) for row in table.rows]
        except (TypeError, ValueError):
            raise InputError(f"{self.source} has cells that JSON cannot hold; save it as JSON Lines first") from None
        _replace(self.suite, lines)
        (self.folder / "copied").touch()
        return f"{self.source} stays as it is; the review is written to {self.suite}"

    def _copied_at(self) -> float:
        mark = self.folder / "copied"
        return (mark if mark.exists() else self.suite).stat().st_mtime

    @property
    def stamp(self) -> object:
        """Changes when either file does."""
        found = (path.stat() if path.exists() else None for path in (self.suite, self.rejected))
        return [each and (each.st_ino, each.st_size, each.st_mtime_ns) for each in found]

    def load(self) -> dict[str, SuiteLine]:
        """By id. A fault in the suite is raised, as writing it back would lose the row."""
        lines = {}
        if texts := _texts(self.suite):
            table = suite_table(self.suite)
            suite = read_suite(self.suite, table, join_rows=False)
            require_valid(suite.problems)
            require_answers(suite, "a review")
            lines = {item.id: SuiteLine(text, item) for text, item in zip(texts, suite.items, strict=True)}
        self._shadowed = []
        for text in reversed(_texts(self.rejected)):
            try:
                line = self.line(parse(text), rejected=True)
            except (InputError, ValueError, TypeError):
                line = None
            if line and line.item.id not in lines:
                lines[line.item.id] = line
            elif not line or _gist(line.item) != _gist(lines[line.item.id].item):
                # Unreadable, or its id has gone to another question. It is kept all the same.
                self._shadowed.insert(0, text)
        return lines

    def line(self, values: Values, *, rejected: bool = False) -> SuiteLine:
        """Read as a run would read it. Raises `InputError` with what is wrong."""
        text = spell(values)
        suite = read_suite(self.suite, TableRows((Row("", parse(text)),), ()))
        if faults := [problem.message for problem in suite.problems if not problem.warning]:
            raise InputError("; ".join(re.sub(r"^item '.*?': ", "", fault) for fault in faults))
        return SuiteLine(text, suite.items[0], rejected)

    def save(self, lines: Iterable[SuiteLine]) -> None:
        lines = list(lines)
        rejected = [*self._shadowed, *sorted(_named(line) for line in lines if line.rejected)]
        if rejected or self.rejected.exists():
            _replace(self.rejected, rejected, like=self.suite)
        _replace(self.suite, [_named(line) for line in lines if not line.rejected])


def _is_json_lines(path: Path) -> bool:
    if path.suffix.lower() not in (".jsonl", ".ndjson"):
        return False
    return not (path.exists() and read_start(path).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"[", b"\x1f")))


def _texts(path: Path) -> list[str]:
    texts = re.split(r"\r\n|\r|\n", read_text(path)) if path.exists() else []
    return [text.lstrip("\ufeff") for text in texts if text.strip()]


def _gist(item: Item) -> object:
    return item.question, item.answer, item.options, item.recording, item.excerpt


def _named(line: SuiteLine) -> str:
    """With its id written out: one that is derived from the content would change with an edit."""
    start = f'{{"id": {spell(line.item.id)},'
    if line.text.startswith(start):
        return line.text
    values = line.values
    if any(field_name(name) == "id" and str(value).strip() == line.item.id for name, value in values.items()):
        return line.text
    return spell({"id": line.item.id} | {name: value for name, value in values.items() if field_name(name) != "id"})


def _replace(path: Path, texts: Iterable[str], like: Path | None = None) -> None:
    # A link stays a link, and a private suite stays private.
    real, model = Path(os.path.realpath(path)), path if path.exists() else like
    with replacing(real) as file:
        if model and model.exists():
            shutil.copymode(model, file.name)
        file.write("".join(f"{text}\n" for text in texts).encode("utf-8", "replace"))
    sync_folder(real.parent)
