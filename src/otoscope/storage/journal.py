"""Files that are only ever appended to, so that a crash costs one line at most."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from otoscope.core.errors import InputError
from otoscope.storage.files import sync_folder, to_json
from otoscope.storage.locks import locked

Entry = dict[str, Any]

_PATIENCE = 30


class Conflict(InputError):
    """Another tab or reviewer got there first, and nothing was overwritten."""


def append_line(path: Path, value: object) -> bytes:
    """Add `value` to a JSON Lines file, and return its line, which is on the disk by then.

    A last line that a crash tore was never confirmed to anyone, and is dropped. One that only lacks its end is kept.
    """
    line = to_json(value)
    with path.open("a+b") as file:
        size = file.tell()
        file.seek(max(0, size - 1))
        if file.read(1) not in (b"", b"\n"):
            tail = path.read_bytes().rpartition(b"\n")[2]
            if _parse(tail) is None:
                file.truncate(size - len(tail))
            else:
                file.write(b"\n")
        file.write(line)
        file.flush()
        os.fsync(file.fileno())
    if not size:
        sync_folder(path.parent)
        sync_folder(path.absolute().parent.parent)
    return line


def standing(entries: Iterable[Entry]) -> list[Entry]:
    """Without the entries that were undone, and without those that undid them, which name them in `undoes`."""
    kept: list[Entry] = []
    undone = set()
    for entry in reversed(list(entries)):
        if "undoes" in entry:
            undone.add(entry["undoes"])
        elif entry.get("seq") in undone:
            undone.remove(entry["seq"])
        else:
            kept.append(entry)
    return kept[::-1]


class Journal:
    """Numbered entries in a file that several processes share."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: list[Entry] = []
        self._content = b""
        """The bytes that `entries` were read from, which end at a line's end."""

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other processes out, and brings `entries` up to date."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with locked(self.path.with_suffix(".lock"), f"writing {self.path}", wait=_PATIENCE):
            self.read()
            yield

    def read(self) -> list[Entry]:
        content = self.path.read_bytes() if self.path.exists() else b""
        if not content.startswith(self._content):
            self.entries, self._content = [], b""
        *lines, tail = content[len(self._content) :].split(b"\n")
        # A tail is what a crash tore, and was never confirmed; unless an editor only dropped the line's end.
        whole = _parse(tail) is not None
        numbered = enumerate([*lines, tail] if whole else lines, self._content.count(b"\n") + 1)
        self.entries += [self._entry(number, text) for number, text in numbered if text.strip()]
        self._content = content + b"\n" if whole else content[: len(content) - len(tail)]
        return self.entries

    def append(self, **fields: object) -> Entry:
        """The entry is on the disk when this returns. The caller holds the lock."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        line = append_line(self.path, {"format": _format(fields), "seq": len(self.entries) + 1, "time": time, **fields})
        self._content += line
        self.entries.append(json.loads(line))
        return self.entries[-1]

    def _entry(self, number: int, text: bytes) -> Entry:
        entry = _parse(text)
        if entry is None:
            raise InputError(f"{self.path}:{number} is damaged; fix or delete that line")
        if entry.get("format") not in (1, _format(entry)):
            raise InputError(f"{self.path}:{number} has the unknown format {entry.get('format')}; upgrade Otoscope")
        return entry


def _format(entry: Entry) -> int:
    """Format 2 added the undo. Other lines stay at 1, so that a journal without one opens in any release."""
    return 2 if "undoes" in entry else 1


def _parse(text: bytes) -> Entry | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
