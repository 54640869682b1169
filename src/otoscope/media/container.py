"""Opening a user's media file, safely, and telling whether it is whole."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from otoscope.core.errors import InputError

LONGEST_GAP = 3600
"""Seconds. A longer jump between two timestamps is damage, which must not be filled in."""

LONGEST_RECORDING = 12 * 3600
CHECKS = 2
"""Part of the cache's keys. Raise it with a new check, which a file that is cached already would not pass through."""

WINDOWS_PATH = "is a path on a Windows drive, which this computer lacks; write it relative to the suite file"

_SUFFIXES = "aac aif aiff amr au avi caf flac m4a m4v mka mkv mov mp3 mp4 oga ogg opus sph wav webm wma 3gp"
# An MP3, AAC or AMR file's stated length may be a guess from its bit rate.
_STATE_THEIR_LENGTH = {"flac", "aiff", "mov,mp4,m4a,3gp,3g2,mj2"}
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise. From 19 it takes any
# tags, and has no such argument.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}


class Undecodable(InputError):
    """The message completes a sentence that begins with the file's name."""


def has_media_suffix(name: str) -> bool:
    return "." in name and name.strip().lower().rpartition(".")[2] in _SUFFIXES.split()


def is_media(path: Path) -> bool:
    """By its name: for choosing among the files of a folder."""
    return has_media_suffix(path.name) and not path.name.startswith(".") and path.is_file()


def require_readable(path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            raise Undecodable("is not a file; name the recording itself")
        with path.open("rb") as file:
            if not (start := file.read(32)):
                raise Undecodable("is empty; copy or export it again")
            if start.startswith(b"version https://git-lfs"):
                raise Undecodable("is a Git LFS pointer, not the recording; run git lfs pull")
    except FileNotFoundError:
        if re.fullmatch("[A-Za-z]:", path.parts[0]):
            raise Undecodable(WINDOWS_PATH) from None
        if path.root == "//":
            raise Undecodable(
                "is a Windows network path; mount the share, and write the path that it has here"
            ) from None
        raise Undecodable("does not exist; relative paths start at the suite file") from None
    except OSError as error:
        raise Undecodable(f"cannot be read ({error.strerror})") from None


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    """FFmpeg's errors within the block become `Undecodable`."""
    try:
        # With no protocol allowed, a playlist cannot make FFmpeg open another file or an address.
        with (
            path.open("rb") as file,
            av.open(file, "r", options={"protocol_whitelist": "none"}, **_ANY_TAGS) as container,
        ):
            if container.duration and container.format.name in {*_STATE_THEIR_LENGTH, "matroska,webm"}:
                require_within_limit(container.duration / av.time_base)
            yield container
    except av.FFmpegError as error:
        raise Undecodable(f"cannot be decoded ({error.strerror}); export it again as WAV, FLAC or MP4") from None


def picture_stream(container: InputContainer) -> VideoStream | None:
    """The default moving picture, or else the largest. Cover art is none."""
    streams = [stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition]
    return max(streams, key=lambda s: (Disposition.default in s.disposition, _area(s)), default=None)


def _area(stream: VideoStream) -> int:
    codec = stream.codec_context
    return codec.width * codec.height if codec else 0


def origin(container: InputContainer) -> float:
    """The timestamp that a player shows as 0:00."""
    return (container.start_time or 0) / av.time_base


def require_within_limit(seconds: float) -> None:
    if seconds > LONGEST_RECORDING + 1:
        raise Undecodable(f"lasts more than {LONGEST_RECORDING // 3600} hours, the most that is read; split it")


def require_whole(container: InputContainer, stream: Stream, seconds: float) -> None:
    """`seconds` of `stream` could be decoded."""
    states = container.format.name in _STATE_THEIR_LENGTH or stream.codec_context.name == "shorten"
    if stream.duration and stream.time_base and states:
        stated = float(stream.duration * stream.time_base)
        # In MP4, edit lists and the encoder's delay put the stated length off a little.
        if seconds < stated - (max(0.5, stated / 100) if "mp4" in container.format.name else 0.05):
            raise Undecodable(f"is cut short ({seconds:.1f} of {stated:.1f} s); copy or export it again")
