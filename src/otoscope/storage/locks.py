"""Keeping other processes out of a file or a folder."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from otoscope.core.errors import InputError

_MARKER = re.compile(r"(\d+)\n([\w.-]+)\n")
"""The process and the host that filelock writes into a lock where the file system has no locks of its own."""


@contextmanager
def locked(lock_file: Path, doing: str, *, wait: float = 0) -> Iterator[None]:
    """Hold `lock_file`, waiting up to `wait` seconds for it. `doing` completes "another process is ..."."""
    lock = FileLock(lock_file)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise InputError(
            f"another process is {doing}: {_holder(lock_file)} holds the lock {lock_file}. Wait for it to end. "
            "If it was killed, and this file system does not release locks, delete that file and try again"
        ) from None
    try:
        yield
    finally:
        lock.release()


def _holder(lock_file: Path) -> str:
    with suppress(OSError):
        if marker := _MARKER.match(lock_file.read_text("utf-8", "replace")):
            return f"process {marker[1]} on {marker[2]}"
    return "it"
