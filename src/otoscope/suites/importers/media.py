"""Finding a question's recording: inside its row, in the release, or in one of the release's archives."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any

from otoscope.core.errors import Problem
from otoscope.suites.importers.archive import inner_name, unpack, unpack_later
from otoscope.suites.importers.record import text_of
from otoscope.suites.importers.release import Release
from otoscope.suites.tables.embedded import embedded_bytes, store_embedded


class Recordings:
    """Faults are raised as `ValueError`. An archive is opened only once a file is missed outside it."""

    def __init__(self, release: Release, archives: Sequence[str] = ()) -> None:
        self._release, self._archives = release, archives
        self.problems: list[Problem] = []
        """Those of the archives."""
        self._packed: dict[Path, Callable[[], None]] = {}
        """For a part of the questions, a zip file gives up only their recordings."""

    def of(self, record: dict[str, Any], *fields: str) -> Path:
        """The one that the first of `fields` embeds, or else names."""
        for field in fields:
            if embedded_bytes(record.get(field)):
                return store_embedded(record[field], self._release.store)
        field = next((field for field in fields if record.get(field)), fields[0])
        value = record.get(field)
        name = text_of({field: value.get("path") if isinstance(value, dict) else value}, field)
        try:
            return self.named(name)
        except ValueError as error:
            raise ValueError(f"{field}: {error}") from None

    def named(self, name: str) -> Path:
        if (inner := inner_name(name)) is None:
            raise ValueError(f"{name} lies outside the benchmark's folder")
        try:
            return self._release.file(inner)
        except ValueError:
            # Archives are packed flat, or under folders of their own, so the longest shared end of the path decides.
            alike = self._unpacked.get(PurePosixPath(inner).name)
            if not alike:
                raise
        found = [path for path in alike if path.as_posix().endswith(f"/{inner}")] or alike
        if len(found) > 1:
            raise ValueError(f"{name} could be any of {len(found)} files in the archives")
        if found[0] in self._packed:
            try:
                self._packed[found[0]]()
            except ValueError as error:
                raise ValueError(f"the archive with {name} {error}") from None
        return found[0]

    @cached_property
    def _unpacked(self) -> dict[str, list[Path]]:
        """By the last part of their names."""
        release, files = self._release, defaultdict(list)
        for name in dict.fromkeys(name for pattern in self._archives for name in release.names(pattern)):
            try:
                for path in self._contents(name):
                    files[path.name].append(path)
            except ValueError as error:
                self.problems.append(Problem(release.place(name), f"{error}; none of it is used", warning=True))
        return files

    def _contents(self, name: str) -> list[Path]:
        release = self._release
        if release.limit and name.endswith(".zip"):
            packed = unpack_later(release.folder / name, partial(release.open_zip, name), release.store)
            self._packed |= packed
            return list(packed)
        done = unpack(release.file(name), release.store, lambda: release.say(f"Unpacking {name} into {release.store}"))
        for member in done.refused:
            message = f"{member!r} is not a plain file inside the archive's folder, and was not unpacked"
            self.problems.append(Problem(release.place(name), message, warning=True))
        return [done.folder / member for member in done.names]
