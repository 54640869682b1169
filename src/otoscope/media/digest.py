"""The digest of a media file, which a thousand rows may name."""

import time
from functools import lru_cache
from pathlib import Path

from otoscope.core.span import Span
from otoscope.storage.files import digest_of, file_digest

LARGE = 16 << 20
"""Bytes. A smaller file can be written twice within one tick of the file system's clock, and is quick to read."""
_LONGEST_TICK = 2
"""Seconds. Once that long has passed since a change, the next one shows in the file's times."""


def media_digest(path: Path) -> str:
    status = path.stat()
    if status.st_size < LARGE and time.time() - max(status.st_mtime, status.st_ctime) <= _LONGEST_TICK:
        return file_digest(path)
    return _while_unchanged(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def stretch_digest(digest: str, excerpt: Span | None) -> str:
    """Of that stretch of the file that has `digest`."""
    return digest_of([digest, excerpt.start, excerpt.end]) if excerpt else digest


@lru_cache(maxsize=1 << 14)
def _while_unchanged(path: Path, *stamp: int) -> str:
    return file_digest(path)
