"""Checkpoints in CTranslate2's format, each made by the first process that needs it."""

import shutil
import subprocess
import sys
from pathlib import Path

from otoscope.models.checkpoint import Checkpoint
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of
from otoscope.storage.locks import locked

_LONGEST_CONVERSION = 900
"""Seconds."""


def converted(checkpoint: Checkpoint, precision: str, cache: Cache) -> Path:
    """The folder takes its place in the cache only when it is whole."""
    target = cache.path(Shelf.MODELS, digest_of([f"ct2-{precision}", checkpoint.revision]))
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target.with_suffix(".lock"), "converting this model", wait=_LONGEST_CONVERSION):
        if not target.exists():
            partial = target.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            try:
                _convert(checkpoint.folder, partial, precision)
                partial.rename(target)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return target


def _convert(source: Path, target: Path, precision: str) -> None:
    """In a process of its own, which gives back all the memory that it took."""
    script = Path(__file__).with_name("converter.py")
    done = subprocess.run([sys.executable, "-P", script, source, target, precision], capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(said or f"its conversion ended with status {done.returncode}; was the memory full?")
