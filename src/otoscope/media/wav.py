"""The WAV files that every model is sent: 16 kHz, mono, 16 bit."""

import hashlib
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from otoscope.core.audio import RATE, Audio
from otoscope.core.errors import CallFailed
from otoscope.core.once import Once
from otoscope.storage.files import file_digest

Samples = NDArray[np.float32]
"""Mono sound at 16 kHz, from -1 to 1."""

HEADER_BYTES = 44
# A recording's questions run together, so a few entries spare nearly every read.
_CONTENTS = Once[bytes](keep=4, at_once=2)
_FORMAT = struct.pack("<HHIIHH", 1, 1, RATE, 2 * RATE, 2, 16)


def header(length: int) -> bytes:
    """What precedes `length` samples."""
    riff = struct.pack("<4sI4s4sI", b"RIFF", HEADER_BYTES - 8 + 2 * length, b"WAVE", b"fmt ", len(_FORMAT))
    return riff + _FORMAT + struct.pack("<4sI", b"data", 2 * length)


def to_pcm(samples: Samples) -> bytes:
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype("<i2").tobytes()


def find_samples(file: BinaryIO) -> tuple[bytes, int, int] | None:
    """A WAV file's format chunk, and the offset and declared size of its data; `None` for other files."""
    start = file.read(12)
    if start[:4] != b"RIFF" or start[8:] != b"WAVE":
        return None
    layout = b""
    while len(chunk := file.read(8)) == 8:
        name, size = struct.unpack("<4sI", chunk)
        body = file.tell()
        if name == b"data":
            return layout, body, size
        if name == b"fmt ":
            layout = file.read(len(_FORMAT))
        file.seek(body + size + size % 2)
    return None


def open_conforming(path: Path) -> Audio | None:
    """The file as it stands, if it is a whole WAV file in the form that models are sent."""
    with path.open("rb") as file:
        found = find_samples(file)
    if found is None:
        return None
    layout, offset, size = found
    if layout != _FORMAT or size < 2 or offset + size > path.stat().st_size:
        return None
    return Audio(path, file_digest(path), offset, length=size // 2, first=0, last=size // 2)


def wav_bytes(audio: Audio) -> bytes:
    """`audio` as a WAV file; a whole recording is returned byte for byte."""
    if audio.whole:
        return _read(audio.path, audio.digest)
    return header(audio.last - audio.first) + _pcm(audio)


def read_samples(audio: Audio) -> Samples:
    return _to_samples(_pcm(audio))


def read_blocks(audio: Audio, length: int) -> Iterator[Samples]:
    """`length` samples at a time, from one reading of the file."""
    pcm = _pcm(audio)
    return (_to_samples(pcm[start : start + 2 * length]) for start in range(0, len(pcm), 2 * length))


def _to_samples(pcm: memoryview) -> Samples:
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768)


def _pcm(audio: Audio) -> memoryview:
    content = memoryview(_read(audio.path, audio.digest))
    return content[audio.offset + 2 * audio.first : audio.offset + 2 * audio.last]


def _read(path: Path, digest: str) -> bytes:
    return _CONTENTS.get((path, digest), lambda: _read_unchanged(path, digest))


def _read_unchanged(path: Path, digest: str) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise CallFailed(f"{path} can no longer be read ({error.strerror}); run the command again") from None
    # Otherwise a reply to the new sound would be cached as the reply to the old.
    if hashlib.sha256(content).hexdigest() != digest:
        raise CallFailed(f"{path} changed during the run; run the command again")
    return content
