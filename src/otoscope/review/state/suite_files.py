"""The files of a suite under review: its rows, those that were rejected or set aside, and the journal's folder."""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.suite import Suite
from otoscope.core.target import Transcription
from otoscope.pipeline.suite_checks import require_valid
from otoscope.review.state.lines import Values, parse, spell
from otoscope.storage.files import replacing, sync_folder
from otoscope.suites.corrections import CorrectionsReader
from otoscope.suites.read import read_suite, suite_table
from otoscope.suites.set_aside import SUFFIX, is_set_aside, set_aside_path
from otoscope.suites.tables.rows import Row, TableRows, field_name
from otoscope.suites.text import bad_file, read_text
from otoscope.suites.transcription import marked_if_transcripts
from otoscope.suites.withheld import require_answers

_TRANSCRIPTS = ("transcript", "asr_transcript")


@dataclass(frozen=True)
class SuiteLine:
    text: str
    item: Item
    rejected: bool = False

    @property
    def values(self) -> Values:
        return parse(self.text)

    @property
    def set_aside(self) -> bool:
        return not self.rejected and is_set_aside(self.item.tags)


class SuiteFiles:
    """All lie side by side, so that a row's relative paths hold in each."""

    def __init__(self, suite: Path) -> None:
        if suite.name.endswith(SUFFIX):
            main = suite.with_name(f"{suite.name.removesuffix(SUFFIX)}.jsonl")
            raise InputError(f"the items of {suite} are reviewed with their suite; review {main}")
        self.suite, self.set_aside = suite, set_aside_path(suite)
        # x.ndjson has the short names only where an earlier review gave them, and no x.jsonl may need them.
        short = suite.suffix == ".jsonl" or (
            suite.with_suffix(".review").exists() and not suite.with_suffix(".jsonl").exists()
        )
        own = suite.with_name(f"{suite.name}.review")
        self.folder = suite.with_suffix(".review") if short and not own.exists() else own
        self.rejected = self.folder.with_suffix(".rejected.jsonl")
        self.journal = self.folder / "journal.jsonl"
        self._shadowed: list[str] = []

    @property
    def stamp(self) -> object:
        """Changes when any of the files does."""
        found = (path.stat() if path.exists() else None for path in (self.suite, self.set_aside, self.rejected))
        return [each and (each.st_ino, each.st_size, each.st_mtime_ns) for each in found]

    def load(self) -> dict[str, SuiteLine]:
        """By id. A fault in the suite is raised, as writing it back would lose the row."""
        lines: dict[str, SuiteLine] = {}
        for path in (self.suite, self.set_aside):
            if texts := _texts(path):
                for text, item in zip(texts, as_written(path, suite_table(path)).items, strict=True):
                    lines.setdefault(item.id, SuiteLine(text, item))
        self._shadowed = []
        for text, line in reversed(self._rejected_lines()):
            if line and line.item.id not in lines:
                lines[line.item.id] = line
            elif not line or _gist(line.item) != _gist(lines[line.item.id].item):
                # Unreadable, or its id has gone to another question. It is kept all the same.
                self._shadowed.insert(0, text)
        return lines

    def _rejected_lines(self) -> list[tuple[str, SuiteLine | None]]:
        """Together, so that a transcript is read once; or if a row is faulty, one by one."""
        texts = _texts(self.rejected)
        with suppress(InputError, ValueError, TypeError):
            rows = tuple(Row("", parse(text)) for text in texts)
            suite = read_suite(self.suite, TableRows(rows, ()), join_rows=False)
            if all(each.warning for each in suite.problems) and all("id" in row.values for row in rows):
                return [(text, SuiteLine(text, item, True)) for text, item in zip(texts, suite.items, strict=True)]
        return [(text, self._rejected_line(text)) for text in texts]

    def _rejected_line(self, text: str) -> SuiteLine | None:
        with suppress(InputError, ValueError, TypeError):
            return self.line(parse(text), rejected=True)
        return None

    def line(self, values: Values, *, rejected: bool = False, like: SuiteLine | None = None) -> SuiteLine:
        """Read as a run would read it. Raises `InputError` with what is wrong.

        `like` is an earlier state of the row. Its transcripts, which may be hours long, are not read again.
        """
        text, lent = spell(values), dict[str, Any]()
        cells = parse(text)
        if like and like.item.question:
            earlier = like.values
            kept = [name for name in _TRANSCRIPTS if name in cells and cells[name] == earlier.get(name)]
            lent = {name: getattr(like.item, name) for name in kept}
        row = Row("", {name: cell for name, cell in cells.items() if name not in lent})
        suite = read_suite(self.suite, TableRows((row,), ()), join_rows=False)
        if faults := [problem.message for problem in suite.problems if not problem.warning]:
            raise InputError("; ".join(map(for_the_page, faults)))
        return SuiteLine(text, replace(suite.items[0], **lent), rejected)

    def save(self, lines: Iterable[SuiteLine]) -> None:
        lines = list(lines)
        rejected = [*self._shadowed, *sorted(_named(line) for line in lines if line.rejected)]
        if rejected or self.rejected.exists():
            _replace(self.rejected, rejected, like=self.suite)
        if (waiting := [_named(line) for line in lines if line.set_aside]) or self.set_aside.exists():
            _replace(self.set_aside, waiting, like=self.suite)
        _replace(self.suite, [_named(line) for line in lines if not (line.rejected or line.set_aside)])


def as_written(path: Path, table: TableRows) -> Suite:
    """An item for each row. A suite of recordings to transcribe has only its transcripts to review."""
    suite = read_suite(path, marked_if_transcripts(table), join_rows=False)
    require_valid(suite.problems)
    require_answers(suite, "a review")
    # Or a correction would make a file wherever the row says, or change another recording's transcript.
    corrections = CorrectionsReader(lambda warning: None)
    for item in suite:
        try:
            if item.corrections:
                corrections.require(item.corrections.path, item)
        except ValueError as error:
            raise bad_file(path, f"item '{item.id}': {error}") from None
    return suite


def for_the_page(fault: str) -> str:
    """Without the item, which is on the screen, and without advice on a command's flags."""
    return re.sub(r"^item '.*?': |,? or [^,;]* --map \S+", "", fault)


def _texts(path: Path) -> list[str]:
    texts = re.split(r"\r\n|\r|\n", read_text(path)) if path.exists() else []
    return [text.lstrip("\ufeff") for text in texts if text.strip()]


def _gist(item: Item) -> object:
    return item.question, item.answer, item.options, item.recording, item.excerpt


def _named(line: SuiteLine) -> str:
    """With its id written out: one that is derived from the content would change with an edit."""
    start = f'{{"id": {spell(line.item.id)},'
    if line.text.startswith(start) or isinstance(line.item.target, Transcription):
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
