"""Returning the memory that CTranslate2's threads have finished with."""

import ctypes
import sys
import threading

_lane = threading.local()


def make_room_for(model: object) -> None:
    """Call it in the lane, before each piece of work.

    Each model has threads of its own, and glibc keeps what a thread frees for that thread. Three models would hold a
    gigabyte that none is using. Memory that the same model is about to use again is kept, since new pages are slow.
    """
    changed, _lane.model = getattr(_lane, "model", None) != id(model), id(model)
    if changed and sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
