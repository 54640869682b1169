"""Output files with the same content take the disk of one, as hard links to each other.

The cache only notes where such files lie. So it may be on another file system, or be cleared, and no folder needs it.
"""

import os
import shutil
import stat
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, file_digest, replacing, staged

_REMEMBERED = 8
"""Places for each content. Old folders get deleted, and some lie on other file systems."""
_SAMPLED = 1 << 16


def share(path: Path, cache: Cache, *, original: Path | None = None, nearby: Sequence[Path] = ()) -> None:
    """Swap a file that was just written for a link to an earlier one, which is checked to hold the same bytes still.

    `original` is the user's file, which is never linked to, even if it was once an output.
    `nearby` are folders that may hold it under the same name, for where the cache is new each time, as in a container.
    """
    with suppress(OSError):
        own = str(path.resolve())
        noted = cache.read(Shelf.MEDIA, key := digest_of(["copies", _sample(path)]))
        others = [each for each in noted if isinstance(each, str) and each != own] if isinstance(noted, list) else []
        for other in (*map(Path, others), *(folder / path.name for folder in nearby)):
            with suppress(OSError):
                if _can_stand_for(other, path, original) and file_digest(other) == file_digest(path):
                    _link(other, path)
                    break
        cache.write(Shelf.MEDIA, key, [own, *others][:_REMEMBERED])


def _sample(path: Path) -> tuple[int, int]:
    """Enough to find the files that may be the same, without reading all of it. Many begin with the same silence."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(size // 2)
        return size, zlib.crc32(file.read(_SAMPLED))


def _can_stand_for(other: Path, path: Path, original: Path | None) -> bool:
    """Another user's file cannot, since they could change it later."""
    theirs, own = other.lstat(), path.stat()
    alike = stat.S_ISREG(theirs.st_mode) and (theirs.st_dev, theirs.st_uid) == (own.st_dev, own.st_uid)
    return alike and not any(other.samefile(each) for each in (path, original) if each)


def link_or_copy(source: Path, target: Path) -> None:
    """From one output to another."""
    try:
        _link(source, target)
    except OSError:
        copy(source, target)


def copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, replacing(target) as file:
        shutil.copyfileobj(original, file)


def _link(source: Path, target: Path) -> None:
    with staged(target) as partial:
        os.link(source, partial)
        # Writing into one name would change them all. Windows could not delete a read-only file.
        if os.name == "posix":
            partial.chmod(partial.stat().st_mode & 0o444)
