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


class ConversionFailed(Exception):
    """Its message gives the reason."""


def converted(checkpoint: Checkpoint, precision: str, cache: Cache) -> Path:
    """The folder takes its place in the cache only when it is whole."""
    target = cache.path(Shelf.MODELS, digest_of([f"ct2-{precision}", checkpoint.revision]))
    if target.exists():
        return target
    partial = target.with_suffix(".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with locked(target.with_suffix(".lock"), "converting this model", wait=_LONGEST_CONVERSION):
            if not target.exists():
                shutil.rmtree(partial, ignore_errors=True)
                try:
                    _convert(checkpoint.folder, partial, precision)
                    partial.rename(target)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        raise ConversionFailed(cache.write_failure(error)) from error
    return target


def _convert(source: Path, target: Path, precision: str) -> None:
    """In a process of its own, which gives back all the memory that it took."""
    script = Path(__file__).with_name("converter.py")
    command = [sys.executable, "-P", str(script), str(source), str(target), precision]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stderr
        said = process.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
        # Before its standard input is closed, which would tell it that we are gone.
        status = process.wait()
    if status:
        raise ConversionFailed(said or f"its conversion ended with status {status}; was the memory full?")
