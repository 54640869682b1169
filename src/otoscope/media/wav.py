"""The WAV files that every model is sent: 16 kHz, mono, 16 bit."""

import hashlib
import io
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from otoscope.core.audio import RATE, Audio
from otoscope.core.errors import CallFailed
from otoscope.core.once import Once
from otoscope.media.digest import LARGE, media_digest

Samples = NDArray[np.float32]
"""Mono sound at 16 kHz, from -1 to 1."""

HEADER_BYTES = 44
_CHUNK = 4 << 20
"""Bytes that are read at once: over two minutes."""
# A recording's questions run together, so a few entries spare nearly every read.
_CHUNKS = Once[bytes](keep=6, at_once=2)
_CHECKSUMS = Once[list[int]](keep=256, at_once=2)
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


def is_bare(path: Path) -> bool:
    """Whether it is a WAV file of 16-bit samples, at any rate, with nothing but its header and those."""
    with path.open("rb") as file:
        layout, offset, size = find_samples(file) or (b"", 0, 0)
    is_16_bit = layout[:2] + layout[14:] == _FORMAT[:2] + _FORMAT[14:]
    return is_16_bit and offset == HEADER_BYTES and offset + size == path.stat().st_size


def open_conforming(path: Path) -> Audio | None:
    """The file as it stands, if it is a whole WAV file in the form that models are sent."""
    with path.open("rb") as file:
        found = find_samples(file)
    if found is None:
        return None
    layout, offset, size = found
    if layout != _FORMAT or size < 2 or offset + size > path.stat().st_size:
        return None
    return Audio(path, media_digest(path), offset, length=size // 2, first=0, last=size // 2)


def write(file: BinaryIO, blocks: Iterable[Samples]) -> None:
    file.seek(HEADER_BYTES)
    file.writelines(map(to_pcm, blocks))
    length = (file.tell() - HEADER_BYTES) // 2
    file.seek(0)
    file.write(header(length))


@dataclass(frozen=True)
class WavFile:
    """The bytes of `wav_bytes`, read piece by piece as they are sent."""

    audio: Audio

    def __len__(self) -> int:
        if not self.audio.whole:
            return HEADER_BYTES + 2 * (self.audio.last - self.audio.first)
        with _reading(self.audio.path) as file:
            return file.seek(0, io.SEEK_END)

    def __iter__(self) -> Iterator[bytes]:
        audio = self.audio
        if audio.whole:
            return (_chunk(audio, number) for number in range(len(_checksums(audio))))
        return chain([header(audio.last - audio.first)], map(bytes, _pcm(audio)))


def wav_file(audio: Audio) -> bytes | WavFile:
    """In memory only if it is short."""
    return WavFile(audio) if 2 * (audio.last - audio.first) > LARGE else wav_bytes(audio)


def wav_bytes(audio: Audio) -> bytes:
    """`audio` as a WAV file; a whole recording is returned byte for byte."""
    if audio.whole and len(first := _chunk(audio, 0)) < _CHUNK:
        return first
    # To join the pieces would hold the file twice.
    (content := io.BytesIO()).writelines(WavFile(audio))
    return content.getvalue()


def read_samples(audio: Audio) -> Samples:
    """A clip as a NumPy array of mono float32 samples at 16 kHz."""
    samples = np.frombuffer(b"".join(_pcm(audio)), "<i2").astype(np.float32)
    samples /= np.float32(32768)
    return samples


def read_blocks(audio: Audio, length: int) -> Iterator[Samples]:
    """`length` samples at a time."""
    for first in range(audio.first, audio.last, length):
        yield read_samples(replace(audio, first=first, last=min(first + length, audio.last)))


def read_unchecked(audio: Audio, length: int) -> Iterator[Samples]:
    """As `read_blocks`, for a file whose digest was just taken. It reads no further than the caller goes."""
    with audio.path.open("rb") as file:
        file.seek(audio.offset + 2 * audio.first)
        for first in range(audio.first, audio.last, length):
            yield np.fromfile(file, "<i2", min(length, audio.last - first)) / np.float32(32768)


def _pcm(audio: Audio) -> Iterator[memoryview]:
    start, end = audio.offset + 2 * audio.first, audio.offset + 2 * audio.last
    for at in range(start - start % _CHUNK, end, _CHUNK) if start < end else ():
        yield memoryview(_chunk(audio, at // _CHUNK))[max(0, start - at) : end - at]


def _chunk(audio: Audio, number: int) -> bytes:
    def read() -> bytes:
        with _reading(audio.path) as file:
            file.seek(number * _CHUNK)
            chunk = file.read(_CHUNK)
        if number == 0 and len(chunk) < _CHUNK:
            unchanged = hashlib.sha256(chunk).hexdigest() == audio.digest
        else:
            unchanged = zlib.crc32(chunk) == _checksums(audio)[number]
        if not unchanged:
            raise _changed(audio.path)
        return chunk

    return _CHUNKS.get((audio.path, audio.digest, number), read)


def _checksums(audio: Audio) -> list[int]:
    """Of each chunk of the file as it was when it had its digest, so that a chunk can be checked alone."""

    def read() -> list[int]:
        digest, checksums = hashlib.sha256(), []
        with _reading(audio.path) as file:
            while chunk := file.read(_CHUNK):
                digest.update(chunk)
                checksums.append(zlib.crc32(chunk))
        if digest.hexdigest() != audio.digest:
            raise _changed(audio.path)
        return checksums

    return _CHECKSUMS.get((audio.path, audio.digest), read)


@contextmanager
def _reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise CallFailed(f"{path} can no longer be read ({error.strerror}); run the command again") from None


def _changed(path: Path) -> CallFailed:
    """Otherwise a reply to the new sound would be cached as the reply to the old."""
    return CallFailed(f"{path} changed during the run; run the command again")
