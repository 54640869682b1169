"""The reviewed copy of a suite that is not JSON Lines. The source is never written, and the copy follows it."""

import glob
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.media.container import is_media
from otoscope.review.state.form import text_of
from otoscope.review.state.lines import Values, parse, spell, with_field
from otoscope.review.state.suite_files import SuiteFiles, SuiteLine, as_written
from otoscope.storage.files import replacing
from otoscope.storage.journal import Journal
from otoscope.suites.cells import is_blank
from otoscope.suites.columns import ColumnMap
from otoscope.suites.fields import own_name
from otoscope.suites.read import suite_table
from otoscope.suites.tables.rows import Row, field_name
from otoscope.suites.targets import target_row
from otoscope.suites.text import read_start
from otoscope.suites.transcription import transcription_table
from otoscope.suites.transcripts.contents import some_of


class _Row(BaseModel):
    cells: str
    text: str
    """See `text_of`."""


class _Copied(BaseModel):
    """Whose copy it is, and the source's rows by id when it was last read."""

    format: Literal[1] = 1
    source: str
    rows: dict[str, _Row]


def file_of(source: Path) -> Path:
    """Without the name of a workbook's sheet."""
    return source.with_name(re.sub(r"(?i)(\.xls[xm])#.+", r"\1", source.name))


def reviewed_path(source: Path) -> Path:
    """The file that a review of `source` writes: x.reviewed.jsonl, or x.csv.reviewed.jsonl if that is another's."""
    if _is_json_lines(source):
        return source
    short, full = _short_path(source), source.with_name(f"{source.name.replace('#', '-')}.reviewed.jsonl")
    if full.exists():
        return full
    if not short.exists():
        return short
    if copied := _last_copied(files := SuiteFiles(short)):
        return short if copied.source == source.name else full
    # Version 0.1.0 did not note whose copy it is, so it goes to the file that it is most like.
    rivals = [
        path
        for path in source.parent.glob(f"{glob.escape(short.name.removesuffix('reviewed.jsonl'))}*")
        if path != source and _short_path(path) == short and not (is_media(path) or _is_json_lines(path))
    ]
    if not (rivals := [path for path in rivals if path.is_file()]):
        return short
    held = {_subject(line.item) for line in files.load().values()}
    return short if _likeness(source, held) >= max(_likeness(path, held) for path in rivals) else full


def update_copy(source: Path, files: SuiteFiles, say: Callable[[str], None]) -> None:
    """Make the copy, or bring into it the rows that were added to the source, changed or removed since."""
    exists = files.suite.exists()
    say(f"{source} stays as it is; the review is written to {files.suite}")
    try:
        rows = _read(source)
    except InputError as error:
        if not exists:
            raise
        say(f"warning: no new row of {source} is taken in, since it cannot be read: {error}")
        return
    with (journal := Journal(files.journal)).locked():
        before, copied = files.load(), _last_copied(files)
        reviewed = {entry["id"] for entry in journal.entries if "id" in entry}
        if not exists:
            lines = rows | before
        elif copied:
            lines = _merged(before, copied.rows, rows, reviewed, lambda warning: say(f"warning: {source} {warning}"))
        else:
            held = {_subject(line.item) for line in before.values()}
            new = [key for key in rows if not (key in before or key in reviewed or _subject(rows[key].item) in held)]
            lines = before | {key: rows[key] for key in new}
            known = {entry.get("before") for entry in journal.entries} | {text_of(each.item) for each in lines.values()}
            if differing := [key for key in rows if key in before and text_of(rows[key].item) not in known]:
                say(f"warning: {files.suite} keeps its own text of {some_of(differing)}, where {source} differs")
        if not exists or lines != before:
            files.save(lines.values())
        if exists and lines != before:
            changed = sum(key in lines and lines[key] != line for key, line in before.items())
            counts = len(lines.keys() - before.keys()), changed, len(before.keys() - lines.keys())
            say("Rows since the last review: {} added, {} changed, {} removed".format(*counts))
        now = {key: _Row(cells=line.text, text=text_of(line.item)) for key, line in rows.items()}
        with replacing(files.folder / "source.json") as file:
            file.write(_Copied(source=source.name, rows=now).model_dump_json().encode())


def _merged(
    copy: dict[str, SuiteLine],
    then: dict[str, _Row],
    now: dict[str, SuiteLine],
    reviewed: set[str],
    warn: Callable[[str], None],
) -> dict[str, SuiteLine]:
    """Only the cells that changed in the source are taken, and no reviewer's work gives way to them."""
    lines, clashes = {key: line for key, line in copy.items() if key in now or key in reviewed or key not in then}, []
    for key, row in now.items():
        if key not in then:
            lines.setdefault(key, row)
        elif key in lines and row.text != then[key].cells:
            if then[key].text not in (text_of(row.item), text_of(lines[key].item)):
                clashes += [key] * (text_of(row.item) != text_of(lines[key].item))
                continue
            old, new, values = parse(then[key].cells), row.values, lines[key].values
            for name in [*(old.keys() - new.keys()), *(name for name in new if old.get(name) != new[name])]:
                values = with_field(values, field_name(name), new.get(name))
            lines[key] = replace(lines[key], text=spell(values))
    if clashes:
        warn(f"has changed {some_of(clashes)}, and so has the review, whose text stays; edit them on the page")
    if gone := [key for key in then if key not in now and key in lines and not lines[key].rejected]:
        warn(f"no longer has {some_of(gone)}, which were reviewed and stay; reject them if they should go")
    return lines


def _read(source: Path) -> dict[str, SuiteLine]:
    try:
        table = suite_table(source)
    except InputError as error:
        try:
            table = transcription_table(source, ColumnMap.of(None), None)
        except InputError:
            raise error from None
    suite = as_written(source, table)
    try:
        texts = [spell(_as_json(row, item)) for row, item in zip(table.rows, suite.items, strict=True)]
    except (TypeError, ValueError):
        raise InputError(f"{source} has cells that JSON cannot hold; save it as JSON Lines first") from None
    return {item.id: SuiteLine(text, item) for text, item in zip(texts, suite.items, strict=True)}


def _as_json(row: Row, item: Item) -> Values:
    """With the cells spelt out that JSON Lines would read in another way: empty transcripts and decimal commas."""
    values, cells = row.values, {own_name(name): cell for name, cell in row.values.items()}
    for name, transcript in (("transcript", item.transcript), ("asr_transcript", item.asr_transcript)):
        if name in cells and is_blank(cells[name]):
            spelt = [typed for typed in map(field_name, values) if own_name(typed) == name]
            values = with_field(values, name, transcript and ("[silence]" if transcript.turns else "[]"), spelt)
    if row.delimiter and re.search(r"\d,\d", f"{cells.get('answer')} {cells.get('aliases')}"):
        stated = target_row(item.target)
        for name in stated.keys() & {"answer", "aliases"}:
            values = with_field(values, name, stated[name], [n for n in map(field_name, values) if own_name(n) == name])
    return values


def _last_copied(files: SuiteFiles) -> _Copied | None:
    if not (path := files.folder / "source.json").exists():
        return None
    try:
        return _Copied.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(f"{path} is damaged, or from a newer version; delete it, or upgrade Otoscope") from None


def _short_path(source: Path) -> Path:
    name = file_of(source).name
    stem = "-".join(filter(None, [Path(name.removesuffix(".gz")).stem, source.name[len(name) + 1 :]]))
    return source.with_name(f"{stem}.reviewed.jsonl")


def _subject(item: Item) -> object:
    return item.question, item.recording, item.excerpt, item.clips, item.options, item.condition


def _likeness(source: Path, held: set[object]) -> tuple[int, int]:
    try:
        own = {_subject(line.item) for line in _read(source).values()}
    except InputError:
        return 0, 0
    return len(own & held), -len(own - held)


def _is_json_lines(path: Path) -> bool:
    if path.suffix.lower() not in (".jsonl", ".ndjson"):
        return False
    return not (
        path.is_file() and read_start(path).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"[", b"\x1f"))
    )
