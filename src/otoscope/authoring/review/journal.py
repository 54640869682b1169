"""An append-only file of numbered entries that several processes share."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from otoscope.core.errors import InputError
from otoscope.storage.files import to_json

FORMAT = 1
Entry = dict[str, Any]

_PATIENCE = 30


class Conflict(InputError):
    """Another tab or reviewer got there first, and nothing was overwritten."""


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: list[Entry] = []
        self._lock = FileLock(path.with_suffix(".lock"), timeout=_PATIENCE)
        self._content = b""
        """The bytes that `entries` were read from, which end at a line's end."""

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other processes out, and brings `entries` up to date. A process that dies releases the lock."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(f"another process keeps {self.path} locked; try again") from None
        try:
            self.read()
            yield
        finally:
            self._lock.release()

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
        line = to_json({"format": FORMAT, "seq": len(self.entries) + 1, "time": time, **fields})
        with self.path.open("ab") as file:
            if file.tell() > len(self._content):
                file.truncate(len(self._content))
            file.write(b"\n" * (file.tell() < len(self._content)) + line)
            file.flush()
            os.fsync(file.fileno())
        if not self._content:
            sync_folder(self.path.parent)
            sync_folder(self.path.absolute().parent.parent)
        self._content += line
        self.entries.append(json.loads(line))
        return self.entries[-1]

    def _entry(self, number: int, text: bytes) -> Entry:
        entry = _parse(text)
        if entry is None:
            raise InputError(f"{self.path}:{number} is damaged; mend or delete that line")
        if entry.get("format") != FORMAT:
            raise InputError(f"{self.path} has format {entry.get('format')}, and this reads {FORMAT}; upgrade Otoscope")
        return entry


def _parse(text: bytes) -> Entry | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def sync_folder(folder: Path) -> None:
    """A new or renamed file survives a power cut only once its folder is written too."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
