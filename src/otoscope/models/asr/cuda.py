"""The cuBLAS that CTranslate2 was built for. It loads it at its first transcription, and PyTorch brings another."""

import ctypes
import sys
from importlib.util import find_spec
from pathlib import Path

_CUBLAS = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"
REMEDY = "CTranslate2 needs CUDA 12's cuBLAS, whatever PyTorch uses: pip install nvidia-cublas-cu12"


def load_cublas() -> None:
    """Raises `OSError`. A library that pip installed is on no search path, so it is loaded here, by its own path."""
    packages = find_spec("nvidia")
    roots = (packages and packages.submodule_search_locations) or ()
    installed = next((path for root in roots for path in Path(root).glob(f"cublas/*/{_CUBLAS}")), None)
    ctypes.CDLL(str(installed or _CUBLAS))
