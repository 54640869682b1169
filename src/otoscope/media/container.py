"""Opening a user's media file, safely, and telling whether it is whole."""

import math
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
from otoscope.core.span import Span
from otoscope.media.digest import LARGE
from otoscope.media.headerless import RAW_FORMATS, UNTOLD, RawFormat, has_header

LONGEST_GAP = 3600
"""Seconds. A longer jump between two timestamps is damage, which must not be filled in."""

LONGEST_RECORDING = 12 * 3600
CHECKS = 3
"""Part of the cache's keys. Raise it with a new check or repair, which a cached file would not pass through."""

WINDOWS_PATH = "is a path on a Windows drive, which this computer lacks; write it relative to the suite file"

MP4, MATROSKA = "mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm"
"""FFmpeg's names for those containers."""
SLACK = 1.0
"""Seconds by which a time may pass the end: labels are rounded to whole seconds, and codecs pad or trim."""

_SHORTEST_EXCERPT = 0.01
_SUFFIXES = "aac aif aiff amr au avi caf flac m4a m4v mka mkv mov mp3 mp4 oga ogg opus sph wav webm wma 3gp"
# An MP3, AAC or AMR file's stated length may be a guess from its bit rate.
_STATE_THEIR_LENGTH = {"flac", "aiff", MP4}
# The length of these follows from the header and the file's size.
_MEASURED = {"wav", "w64", "au", "caf", "nistsphere", MATROSKA, *(each.demuxer for each in RAW_FORMATS.values())}
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise. From 19 it takes any
# tags, and has no such argument.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}


class Undecodable(InputError):
    """The message completes a sentence that begins with the file's name."""


class Soundless(Undecodable):
    """The file is whole, but has no sound track."""


def has_media_suffix(name: str) -> bool:
    return "." in name and name.strip().lower().rpartition(".")[2] in {*_SUFFIXES.split(), *RAW_FORMATS}


def is_media(path: Path) -> bool:
    """By its name: for choosing among the files of a folder."""
    return has_media_suffix(path.name) and not path.name.startswith(".") and path.is_file()


def require_readable(path: Path) -> None:
    """All that can be told from the start of the file."""
    try:
        if path.exists() and not path.is_file():
            raise Undecodable("is not a file; name the recording itself")
        with path.open("rb") as file:
            if not (start := file.read(32)):
                raise Undecodable("is empty; copy or export it again")
            if start.startswith(b"version https://git-lfs"):
                raise Undecodable("is a Git LFS pointer, not the recording; run git lfs pull")
            if start.lstrip(b"\2").startswith(b"#!SILK"):
                raise Undecodable(
                    "is in SILK, the codec of WeChat and QQ, which FFmpeg cannot read; convert it to WAV with a "
                    "SILK decoder"
                )
            if _suffix(path) in UNTOLD and not has_header(start):
                raise Undecodable(
                    "has no header to tell its rate and coding; if it is mono, rename it .ulaw, .alaw, .sln (16 bit "
                    "at 8 kHz) or .sln16 (at 16 kHz), or else convert it: ffmpeg -f s16le -ar RATE -ac CHANNELS "
                    "-i FILE out.wav"
                )
        if path.stat().st_size >= LARGE:
            # Opening refuses one that is too long, before the whole of it is read for its digest.
            with open_container(path):
                pass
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


def raw_format(path: Path) -> RawFormat | None:
    """That of a file which has no header."""
    if _suffix(path) not in RAW_FORMATS:
        return None
    with path.open("rb") as file:
        return None if has_header(file.read(8)) else RAW_FORMATS[_suffix(path)]


def _suffix(path: Path) -> str:
    return path.suffix[1:].lower()


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    """FFmpeg's errors within the block become `Undecodable`."""
    try:
        with _opened(path) as container:
            if (seconds := (container.duration or 0) / av.time_base) > LONGEST_RECORDING:
                is_sure = container.format.name in _STATE_THEIR_LENGTH or _is_measured(path, container)
                require_within_limit(seconds if is_sure else _counted_seconds(path))
            yield container
    except av.FFmpegError as error:
        raise Undecodable(f"cannot be decoded ({error.strerror}); export it again as WAV, FLAC or MP4") from None


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    raw = raw_format(path)
    # With no protocol allowed, a playlist cannot make FFmpeg open another file or an address.
    options = {"protocol_whitelist": "none"} | (raw.options if raw else {})
    with (
        path.open("rb") as file,
        av.open(file, "r", format=raw.demuxer if raw else None, container_options=options, **_ANY_TAGS) as container,
    ):
        yield container


def _is_measured(path: Path, container: InputContainer) -> bool:
    """Not where the header promises more sound than the file has room for, as a placeholder does."""
    rates = [stream.codec_context.bit_rate or 0 for stream in container.streams.audio if stream.codec_context]
    return container.format.name in _MEASURED and sum(rates) * LONGEST_RECORDING <= 8 * path.stat().st_size


def _counted_seconds(path: Path) -> float:
    """From the packets of its first sound track, which is far quicker than decoding them."""
    with _opened(path) as container:
        for stream in container.streams.audio[:1]:
            ticks = sum(packet.duration or 0 for packet in container.demux(stream))
            return float(ticks * (stream.time_base or 0))
    return 0.0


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


def require_excerpt_within(excerpt: Span, seconds: float) -> None:
    if min(excerpt.end, seconds) - excerpt.start < _SHORTEST_EXCERPT or seconds + SLACK < excerpt.end < math.inf:
        raise Undecodable(
            f"lasts {seconds:.1f} s, so it does not cover audio_start to audio_end; fix those times, which are seconds"
        )


def require_whole(container: InputContainer, stream: Stream, seconds: float) -> None:
    """`seconds` of `stream` could be decoded."""
    states = container.format.name in _STATE_THEIR_LENGTH or stream.codec_context.name == "shorten"
    if stream.duration and stream.time_base and states:
        stated = float(stream.duration * stream.time_base)
        # In MP4, edit lists and the encoder's delay put the stated length off a little.
        if seconds < stated - (max(0.5, stated / 100) if "mp4" in container.format.name else 0.05):
            raise Undecodable(f"is cut short ({seconds:.1f} of {stated:.1f} s); copy or export it again")
