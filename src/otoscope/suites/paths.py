"""Paths as suites spell them."""

import os
import re
from pathlib import Path


def resolve(folder: Path, typed: str) -> Path:
    """A relative path starts at `folder`, the suite's own. Backslashes are Windows' separators."""
    if re.match(r"[a-z][a-z0-9+.-]+://", typed, re.I):
        raise ValueError(f"'{typed}' is an address, and addresses are never fetched; download the file")
    if "\0" in typed:
        raise ValueError("is no file name")
    return Path(os.path.realpath(folder / os.path.expanduser(typed.replace("\\", "/"))))  # noqa: PTH111 - never raises
