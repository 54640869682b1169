"""Opening a user's media file, safely, and telling whether it is whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from otoscope.core.errors import InputError

LONGEST_GAP = 3600
"""Seconds. A longer jump between two timestamps is damage, which must not be filled in."""

_SUFFIXES = "aac aif aiff amr au avi caf flac m4a m4v mka mkv mov mp3 mp4 oga ogg opus sph wav webm wma 3gp"
# An MP3, AAC or AMR file's stated length may be a guess from its bit rate.
_STATE_THEIR_LENGTH = {"flac", "aiff", "nistsphere", "mov,mp4,m4a,3gp,3g2,mj2"}


class Undecodable(InputError):
    """The message completes a sentence that begins with the file's name."""


def is_media(path: Path) -> bool:
    """By its name: for choosing among the files of a folder."""
    return path.suffix.lower().lstrip(".") in _SUFFIXES.split() and not path.name.startswith(".") and path.is_file()


def require_readable(path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            raise Undecodable("is not a file; name the recording itself")
        with path.open("rb") as file:
            if not file.read(1):
                raise Undecodable("is empty; copy or export it again")
    except FileNotFoundError:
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
            av.open(file, "r", options={"protocol_whitelist": "none"}, metadata_errors="ignore") as container,
        ):
            yield container
    except av.FFmpegError as error:
        raise Undecodable(f"cannot be decoded ({error.strerror}); export it again as WAV, FLAC or MP4") from None


def picture_stream(container: InputContainer) -> VideoStream | None:
    """The default moving picture, or else the largest. Cover art is none."""
    streams = [stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition]
    return max(streams, key=lambda s: (Disposition.default in s.disposition, s.width * s.height), default=None)


def origin(container: InputContainer) -> float:
    """The timestamp that a player shows as 0:00."""
    return (container.start_time or 0) / av.time_base


def require_whole(container: InputContainer, stream: Stream, seconds: float) -> None:
    """`seconds` of `stream` could be decoded."""
    if stream.duration and stream.time_base and container.format.name in _STATE_THEIR_LENGTH:
        stated = float(stream.duration * stream.time_base)
        if seconds < stated - max(0.5, stated / 100):
            raise Undecodable(f"is cut short ({seconds:.1f} of {stated:.1f} s); copy or export it again")
