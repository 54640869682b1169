"""A benchmark's folder. What its files say is not trusted to stay inside it."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from otoscope.storage.files import from_json
from otoscope.suites.hub import DataSet, Snapshot


class Release:
    """Files are named from the folder, with `/`. Faults are raised as `ValueError`."""

    def __init__(
        self, folder: Path, store: Path, say: Callable[[str], None] = lambda _: None, limit: int | None = None
    ) -> None:
        self.folder, self.say = folder, say
        self.limit = limit
        """How many questions are wanted, if not all."""
        self.store = store
        """The folder for what is packed or embedded. The release's own may be read-only, and is never written to."""
        real = Path(os.path.realpath(folder))
        self._allowed = [real]
        for above in real.parents:
            # In a hub cache every file is a link to the repository's blobs, or through them to the cache's.
            if above.name == "snapshots" and above.parent.name.startswith("datasets--"):
                self._allowed += [above.parent / "blobs", above.parent.parent / "blobs"]

    def place(self, name: str) -> str:
        return str(self.folder / name)

    def names(self, pattern: str) -> list[str]:
        """Those that match a glob, in order, without hidden ones such as macOS's `._` files."""
        found = (path.relative_to(self.folder) for path in self.folder.glob(pattern))
        return sorted(path.as_posix() for path in found if not any(part.startswith(".") for part in path.parts))

    def file(self, name: str) -> Path:
        if "\0" in name or "\\" in name:
            raise ValueError(f"{name!r} is no file name")
        path = self.folder / os.path.normpath(name)
        if os.path.normpath(name).startswith(("..", "/")) or not self._holds(path):
            raise ValueError(f"{name} lies outside the benchmark's folder")
        if not os.path.isfile(path):  # noqa: PTH113 - never raises
            raise ValueError(f"{name} does not exist")
        return path

    def open_zip(self, name: str) -> AbstractContextManager[ZipFile]:
        return ZipFile(self.file(name))

    def first(self, *names: str) -> str:
        """The first of `names` that is a file of the release."""
        faults = []
        for name in dict.fromkeys(names):
            try:
                self.file(name)
                return Path(os.path.normpath(name)).as_posix()
            except ValueError as error:
                faults.append(str(error))
        raise ValueError("; ".join(faults))

    def text(self, name: str) -> str:
        path = self.file(name)
        try:
            return path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise ValueError(f"cannot be read ({error.strerror})") from None
        except UnicodeDecodeError:
            raise ValueError("is not UTF-8 text") from None

    def json(self, name: str) -> Any:
        text = self.text(name)
        try:
            return from_json(text)
        except ValueError as error:
            raise ValueError(f"is not valid JSON ({error})") from None

    def _holds(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(folder) for folder in self._allowed)


class RemoteRelease(Release):
    """One whose files are downloaded only as they are needed, for a part of its questions."""

    def __init__(
        self, data_set: DataSet, snapshot: Snapshot, store: Path, say: Callable[[str], None], limit: int
    ) -> None:
        super().__init__(data_set.download(Snapshot(snapshot.commit, ())), store, say, limit)
        self._data_set, self._commit, self._files = data_set, snapshot.commit, frozenset(snapshot.files)

    def names(self, pattern: str) -> list[str]:
        return sorted(name for name in self._files if fnmatchcase(name, pattern.replace("**/", "*")))

    def file(self, name: str) -> Path:
        if (plain := Path(os.path.normpath(name)).as_posix()) in self._files:
            self._data_set.download(Snapshot(self._commit, (plain,)))
        return super().file(name)

    def open_zip(self, name: str) -> AbstractContextManager[ZipFile]:
        here = (self.folder / name).exists()
        return super().open_zip(name) if here else self._data_set.open_zip(self._commit, name)
