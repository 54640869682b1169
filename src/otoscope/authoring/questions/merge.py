"""Writing a suite over an earlier one without losing what a person has done to it.

`questions.json` holds the hash of each row as it was written. A row that differs from it, or is not in it, is
somebody's work and stays, as does one with a draft in review; a row that has gone was deleted on purpose, and does not
come back. The file also lists the sets of twins, since a row that stays without its twins can be guessed.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.storage.files import digest_of, from_json, replacing, to_json
from otoscope.suites.corrections import FIELD
from otoscope.suites.review_drafts import with_drafts
from otoscope.suites.set_aside import is_set_aside, set_aside_path
from otoscope.suites.text import bad_file, read_text
from otoscope.suites.write import write_suite

FORMAT = 1


@dataclass(frozen=True)
class Merged:
    items: int
    kept: int
    """Rows that were edited, reviewed or added by somebody else, or that have a draft in review."""
    twins: int
    """Untouched rows that stay only as the twins of those."""
    deleted: int
    """Questions that somebody took out, and that were not put back."""
    removed: int
    """Untouched rows that this command no longer makes."""
    set_aside: int
    """Rows that wait for review in a file of their own. They are not among `items`."""
    settled: frozenset[str]
    """The ids of the rows that do not wait so: those in the suite, and those that were rejected or deleted."""


@dataclass(frozen=True, eq=False)
class _Row:
    id: str
    digest: str
    line: str
    """As it was typed: parsed and written again, the answer 3.10 would become 3.1."""
    set_aside: bool
    options: object


def work_folder(suite: Path) -> Path:
    return suite.with_suffix(".build")


class ExistingSuite:
    """A suite as it stands. Opening it finds what would keep it from being written."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".jsonl" or path.is_dir():
            raise InputError(f"--out {path} must be a .jsonl file, such as suite.jsonl")
        self._path, self._hashes = path, work_folder(path) / "questions.json"
        self._aside = set_aside_path(path)
        self._rows = [row for file in (path, self._aside) if path.exists() and file.exists() for row in _rows(file)]
        self._written, self._twins = self._read_hashes() if path.exists() and self._hashes.exists() else ({}, [])
        self._drafted = with_drafts(path, (row.id for row in self._rows))

    def worked_on(self) -> list[frozenset[str]]:
        """The sets of twins of which one is somebody's work."""
        theirs = {row.id for row in self._rows if row.id in self._drafted or row.digest != self._written.get(row.id)}
        return [twins for twins in self._twins if twins & theirs]

    def _read_hashes(self) -> tuple[dict[str, str], list[frozenset[str]]]:
        try:
            stored = from_json(read_text(self._hashes))
            if stored["format"] == FORMAT:
                return dict(stored["rows"]), list(map(frozenset, stored.get("twins", ())))
        except (ValueError, KeyError, TypeError):
            pass
        raise bad_file(self._hashes, f"is damaged or not of format {FORMAT}; delete it, and every row will be kept")

    def write(self, items: Sequence[Item], twins: Collection[frozenset[str]] = ()) -> Merged:
        # Beside the suite and with its stem, so that the paths in its rows hold for the suite too.
        scratch = self._path.with_suffix(".partial")
        try:
            write_suite(scratch, items)
            fresh = {row.id: row for row in _rows(scratch)}
        finally:
            scratch.unlink(missing_ok=True)
        hashes = {name: row.digest for name, row in fresh.items()}
        present = {row.id for row in self._rows}
        deleted = self._written.keys() - present
        theirs = [r for r in self._rows if r.digest not in (self._written.get(r.id), hashes.get(r.id))]
        drafted = [row for row in self._rows if row.id in self._drafted and row not in theirs]
        held = self.worked_on()
        needed = frozenset().union(*held) - {row.id for row in (*theirs, *drafted)}
        beside = [r for r in self._rows if r.id in needed and (r.id not in fresh or fresh[r.id].options != r.options)]
        staying = [*theirs, *drafted, *beside]
        in_place = {row.id: row for row in staying}
        rows = [in_place.get(name, row) for name, row in fresh.items() if name not in deleted]
        rows += [row for row in staying if row.id not in fresh or in_place[row.id] is not row]
        with replacing(self._path) as asked, replacing(self._aside) as aside:
            for row in rows:
                (aside if row.set_aside else asked).write(f"{row.line}\n".encode("utf-8", "replace"))
        if not (waiting := sum(row.set_aside for row in rows)):
            self._aside.unlink()
        # After the suite: were it first, a crash between the two would make every new row look deleted.
        with replacing(self._hashes) as file:
            remembered = {name: self._written[name] for name in sorted(deleted)}
            untouched = {row.id: row.digest for row in (*drafted, *beside)}
            sets = sorted(map(sorted, {*twins, *held}))
            file.write(to_json({"format": FORMAT, "rows": remembered | hashes | untouched, "twins": sets}, indent=0))
        removed = present - fresh.keys() - in_place.keys()
        settled = frozenset(deleted | {row.id for row in rows if not row.set_aside})
        kept, left_out = len(theirs) + len(drafted), len(deleted & fresh.keys())
        return Merged(len(rows) - waiting, kept, len(beside), left_out, len(removed), waiting, settled)


def _rows(path: Path) -> list[_Row]:
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                values = dict(**from_json(line))
                # A review links every row of a recording to its corrections, which is no work on the row.
                values.pop(FIELD, None)
                aside = is_set_aside(values | (values["tags"] if isinstance(values.get("tags"), dict) else {}))
                rows.append(
                    _Row(str(values.get("id", "")), digest_of(values), line.strip(), aside, values.get("options"))
                )
            except (ValueError, TypeError):
                raise bad_file(f"{path}:{number}", "is not a JSON object; fix it, or name another --out") from None
    return rows
