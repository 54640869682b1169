"""Paths as suites spell them, and how far they may reach."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

_DRIVE_OR_SHARE = re.compile(r"[A-Za-z]:/|//[^/]")


@dataclass(frozen=True)
class Folder:
    """Where a suite's relative paths start. Faults are raised as `ValueError`."""

    path: Path
    within: tuple[Path, ...] = ()
    """The folders that a downloaded suite may use; none for the user's own, which may use any."""

    @classmethod
    def of(cls, folder: Path, *, confine: bool = False) -> "Folder":
        """A folder in a Hugging Face cache is confined unasked."""
        real = Path(os.path.realpath(folder))
        for snapshot in (real, *real.parents):
            repo = snapshot.parent.parent
            if snapshot.parent.name == "snapshots" and re.match("(datasets|models|spaces)--", repo.name):
                # Every file there is a link to the repository's blobs, or through them to the cache's.
                return cls(real, (snapshot, repo / "blobs", repo.parent / "blobs"))
        return cls(real, (real,) if confine else ())

    def locate(self, typed: str) -> Path:
        """Backslashes are Windows' separators. A link keeps its own name, since a hub cache's targets are hashes."""
        # Windows' "Copy as path" adds the quotation marks.
        name = (typed[1:-1] if re.fullmatch('".+"', typed) else typed).replace("\\", "/")
        if re.match(r"[a-z][a-z0-9+.-]+://", name, re.I):
            raise ValueError(f"'{typed}' is an address, and addresses are never fetched; download the file")
        if "\0" in name or len(name) > 4096:
            raise ValueError(f"{typed[:60]!r} is no file name; give the file's path")
        if self.within and (name.startswith(("/", "~")) or re.match("[A-Za-z]:", name)):
            raise ValueError(f"'{typed}' is an absolute path, which a downloaded suite may not use; make it relative")
        if _DRIVE_OR_SHARE.match(name):
            # Outside Windows it names no file, which is told when one is needed: `score` needs none.
            return Path(name)
        path = self.path / os.path.expanduser(name)  # noqa: PTH111 - never raises
        self.require_inside(path, typed)
        return real(path) if path.name == ".." else real(path.parent) / path.name

    def require_inside(self, path: Path, typed: str | None = None) -> None:
        if not self.within:
            return
        # A blob is reached through the download's own link, never by its name.
        if not Path(os.path.normpath(path)).is_relative_to(self.within[0]) or not any(
            map(Path(os.path.realpath(path)).is_relative_to, self.within)
        ):
            raise ValueError(
                f"'{typed or path.name}' leads outside {self.within[0]}, which a downloaded suite may not; "
                "put the file inside"
            )


def real(path: Path) -> Path:
    """With every link followed."""
    # POSIX would turn the share //nas/calls into the folder /nas/calls.
    return Path(os.path.realpath(path)) if path.is_absolute() and path.root != "//" else path


def resolve(folder: Path, typed: str) -> Path:
    """The file that `typed` names in a suite in `folder`."""
    return real(Folder.of(folder).locate(typed))
