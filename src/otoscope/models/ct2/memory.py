"""Returning the memory that CTranslate2's threads have finished with."""

import ctypes
import sys


def release_memory() -> None:
    """glibc keeps what each thread frees for that thread. Three models would hold a gigabyte that none is using."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
