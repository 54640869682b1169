"""Checkpoints in CTranslate2's format, each made by the first process that needs it."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of
from otoscope.storage.locks import locked

_LONGEST_CONVERSION = 900
"""Seconds."""


def converted(recipe: str, revision: str, cache: Cache, convert: Callable[[Path], None]) -> Path:
    """`convert` makes the folder that it is given, which takes its place in the cache only when whole."""
    target = cache.path(Shelf.MODELS, digest_of([recipe, revision]))
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target.with_suffix(".lock"), "converting this model", wait=_LONGEST_CONVERSION):
        if not target.exists():
            partial = target.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            convert(partial)
            partial.rename(target)
    return target


def cores() -> int:
    """CTranslate2 would take four, however many there are."""
    if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
