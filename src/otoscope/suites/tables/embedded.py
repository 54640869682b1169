"""Recordings that lie inside a file of rows, as files that are named by their content."""

import hashlib
import io
import wave
from pathlib import Path, PurePosixPath
from typing import Any

from otoscope.storage.files import replacing

_SIGNATURES = {
    b"RIFF": ".wav",
    b"RF64": ".wav",
    b"fLaC": ".flac",
    b"OggS": ".ogg",
    b"ID3": ".mp3",
    b"\xff\xfb": ".mp3",
    b"\xff\xf3": ".mp3",
    b"#!AMR": ".amr",
    b"NIST_1A": ".sph",
    b"\x1aE\xdf\xa3": ".mkv",
}


class EmbeddedPath(str):
    """The path of a recording that was embedded in its row. No suite can spell one: only the readers make them."""


def embedded_bytes(value: object) -> bytes | None:
    """The file in `value`, if that is bytes or a Hugging Face `{bytes, path}` struct that has them.

    Decoded sound, `{array, sampling_rate}`, becomes a WAV file.
    """
    if isinstance(value, dict) and value.get("array") and not value.get("bytes"):
        return _as_wav(value["array"], value.get("sampling_rate"))
    content = value.get("bytes") if isinstance(value, dict) else value
    return content if isinstance(content, bytes) else None


def _as_wav(array: list[Any], rate: object) -> bytes:
    import numpy as np

    if not (isinstance(rate, int | float) and 1000 <= rate <= 768_000):
        raise ValueError("holds an array of samples without their rate; add sampling_rate beside array")
    try:
        samples = np.array(array, np.float32, ndmin=2)
    except (ValueError, TypeError):
        samples = np.array(np.nan)
    if samples.ndim != 2 or not samples.size or not np.isfinite(samples).all():
        raise ValueError("holds an array that is not the samples of one recording; export it again")
    # Libraries disagree on whether channels come first, and on whether samples are integers or run from -1 to 1.
    frames = samples.T if len(samples) < samples.shape[1] else samples
    peak = np.abs(frames).max()
    scale = 2**15 if peak <= 2 else 1 if peak <= 2**15 else 2**-16
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((frames.shape[1], 2, round(rate), 0, "NONE", ""))
        file.writeframes((frames * scale).round().clip(-(2**15), 2**15 - 1).astype("<i2").tobytes())
    return content.getvalue()


def embedded_name(content: bytes) -> PurePosixPath:
    """The struct's own `path` plays no part: it may give the answer away, or lead out of the folder."""
    suffix = next((suffix for start, suffix in _SIGNATURES.items() if content.startswith(start)), None)
    return PurePosixPath(
        hashlib.sha256(content).hexdigest()[:32] + (suffix or (".mp4" if content[4:8] == b"ftyp" else ".bin"))
    )


def store_embedded(value: object, folder: Path) -> Path:
    """Write bytes, or a `{bytes, path}` struct, to `folder`, unless they are there. Raises `ValueError` for others."""
    if (content := embedded_bytes(value)) is None:
        raise ValueError("holds no embedded recording")
    path = folder / embedded_name(content)
    if not (path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content):
        with replacing(path, durable=False) as file:
            file.write(content)
    return path
