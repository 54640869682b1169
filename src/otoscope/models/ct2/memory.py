"""Returning the memory that CTranslate2's threads have finished with."""

import ctypes
import sys
from weakref import WeakSet

_models = WeakSet[object]()


def release_memory(model: object) -> None:
    """Call it after each piece of work.

    Each model has threads of its own, and glibc keeps what a thread frees for that thread. Three models would hold a
    gigabyte that none is using. A model that is alone keeps its memory, since new pages are slow.
    """
    _models.add(model)
    if len(_models) > 1 and sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
