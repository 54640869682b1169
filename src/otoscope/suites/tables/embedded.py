"""Recordings that lie inside a file of rows, as files that are named by their content."""

import hashlib
from pathlib import Path, PurePosixPath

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
    """The file in `value`, if that is bytes or a Hugging Face `{bytes, path}` struct that has them."""
    content = value.get("bytes") if isinstance(value, dict) else value
    return content if isinstance(content, bytes) else None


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
