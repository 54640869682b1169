"""Sharing memory between the CTranslate2 models of one process."""

import ctypes
import sys
from weakref import WeakSet

LOADED = WeakSet[object]()
"""Each adds itself when it begins to load."""


def release_memory() -> None:
    """Call it after each piece of work.

    Each model has threads of its own, and glibc keeps what a thread frees for that thread. Three models would hold a
    gigabyte that none is using. A model that is alone keeps its memory, since new pages are slow.
    """
    if len(LOADED) > 1 and sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
