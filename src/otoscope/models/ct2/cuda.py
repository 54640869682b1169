"""CTranslate2 on a GPU. It loads the cuBLAS that it was built for at its first request, and PyTorch brings another."""

import ctypes
import logging
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
_CUBLAS = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"
_REMEDY = "CTranslate2 needs CUDA 12's cuBLAS, whatever PyTorch uses: pip install nvidia-cublas-cu12"


class GpuUnusable(Exception):
    """Its message gives the reason, and any remedy."""


def on_gpu(device: str, open_and_try: Callable[[int], T]) -> T | None:
    """`None` where `device` asks for no GPU, or leaves the choice and there is none.

    `open_and_try` takes the GPU's number. It must compute something, since only that shows that no library is missing.
    """
    from ctranslate2 import get_cuda_device_count

    kind, _, index = device.partition(":")
    if kind != "cuda" and (kind == "cpu" or not get_cuda_device_count()):
        return None
    try:
        _load_cublas()
        return open_and_try(int(index or 0))
    except (OSError, RuntimeError) as error:
        raise GpuUnusable(f"{error}. {_REMEDY}" if "cublas" in str(error).lower() else str(error)) from error


def warn_of_cpu(name: str, reason: GpuUnusable) -> None:
    logging.getLogger(__name__).warning("warning: %s cannot use the GPU, so it runs on the CPU: %s", name, reason)


def _load_cublas() -> None:
    """A library that pip installed is on no search path, so it is loaded here, by its own path."""
    packages = find_spec("nvidia")
    roots = (packages and packages.submodule_search_locations) or ()
    installed = next((path for root in roots for path in Path(root).glob(f"cublas/*/{_CUBLAS}")), None)
    ctypes.CDLL(str(installed or _CUBLAS))
