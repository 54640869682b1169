"""A video as one JPEG picture a second, prepared once and kept in the cache as a ZIP file."""

import math
import zipfile
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from otoscope.core.errors import CallFailed
from otoscope.core.span import Span
from otoscope.core.video import LONG_SIDE, Video
from otoscope.media.container import (
    CHECKS,
    LONGEST_GAP,
    Undecodable,
    open_container,
    origin,
    picture_stream,
    require_readable,
    require_whole,
    require_within_limit,
)
from otoscope.media.framing import framing_warnings
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, file_digest, replacing

PREPROCESSING = f"1fps-{LONG_SIDE}px-1"

Picture = NDArray[np.uint8]
"""Height x width x RGB."""

_ROUNDING = 0.002
"""Seconds. Matroska stores times in whole milliseconds."""
_DELAY = 0.25
"""Seconds. A frame that comes this soon after a whole second may stand for it."""
_QUALITY = "3"


def prepare_frames(path: Path, cache: Cache) -> Video:
    """Frames are chosen by their timestamps, so a variable frame rate cannot shift them against the sound."""
    require_readable(path)
    key = digest_of([file_digest(path), PREPROCESSING, CHECKS])
    return _cached(key, cache) or _store(key, cache, _each_second(path))


def stretched(video: Video, factor: float, cache: Cache) -> Video:
    """`video`, which is whole, lasting `factor` times as long."""
    key, seconds = digest_of([video.key, "stretched", factor]), video.seconds * factor
    chosen = [min(len(video.frames) - 1, round(second / factor)) for second in range(math.ceil(seconds))]
    if cached := _cached(key, cache):
        return cached
    jpegs = list(read_jpegs(video))
    return _store(key, cache, ((jpegs[at], min(seconds, second + 1)) for second, at in enumerate(chosen)))


def read_jpegs(video: Video) -> Iterator[bytes]:
    """The frames that are shown, in order."""
    black = _to_jpeg(np.zeros((video.height, video.width, 3), np.uint8)) if video.blank else b""
    try:
        with zipfile.ZipFile(video.path) as archive:
            for frame in video.frames:
                yield black if frame in video.blank else archive.read(f"{frame}.jpg")
    except (OSError, zipfile.BadZipFile):
        raise CallFailed("a video's frames have gone from the cache; run the command again") from None


def read_pictures(video: Video) -> Iterator[Picture]:
    return map(_from_jpeg, read_jpegs(video))


def _each_second(path: Path) -> Iterator[tuple[bytes, float]]:
    """Each second's picture, with the time until which it stands."""
    framing_warnings(path)
    with open_container(path) as container:
        stream = picture_stream(container)
        if stream is None:
            raise Undecodable("has no picture; name it in the field audio")
        if stream.codec_context is None:
            raise Undecodable("has a picture in a codec that cannot be decoded; export it again as MP4")
        stream.codec_context.thread_type = "AUTO"
        zero, aspect = origin(container), float(stream.sample_aspect_ratio or 1)
        interval = float(1 / (stream.average_rate or 25))
        second, end, shown, shown_at, size = 0, 0.0, None, 0.0, None
        for frame in container.decode(stream):
            time = end if frame.time is None else frame.time - zero
            if time > end + LONGEST_GAP:
                raise Undecodable(f"has a gap of {time - end:.0f} s in its timestamps; export it again")
            require_within_limit(time)
            size = size or _scaled_size(frame, aspect)
            lasts = float(frame.duration * frame.time_base) if frame.duration and frame.time_base else interval
            end = max(end, time + lasts)
            while second + _ROUNDING < time:
                # In a video of one frame a second, a slight delay would otherwise put every frame a second late.
                due = time - second < min(_DELAY, second - shown_at)
                yield _to_jpeg(_upright(frame if due or shown is None else shown, size)), min(second + 1, end)
                second += 1
            shown, shown_at = frame, time
        if shown is None or size is None:
            raise Undecodable("has no picture that can be decoded; export it again")
        require_whole(container, stream, end)
        for last in range(second, max(1, math.ceil(end - _DELAY))):
            yield _to_jpeg(_upright(shown, size)), max(min(last + 1, end), last + _ROUNDING)


def _scaled_size(frame: av.VideoFrame, pixel_aspect: float) -> tuple[int, int]:
    """In even numbers, which H.264 needs."""
    width, height = frame.width * pixel_aspect, frame.height
    scale = LONG_SIDE / max(width, height)
    return max(2, 2 * round(width * scale / 2)), max(2, 2 * round(height * scale / 2))


def _upright(frame: av.VideoFrame, size: tuple[int, int]) -> Picture:
    pixels = frame.to_ndarray(width=size[0], height=size[1], format="rgb24", interpolation="AREA")
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)), np.uint8)


def _to_jpeg(picture: Picture) -> bytes:
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.height, encoder.width = picture.shape[:2]
    encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuvj420p", Fraction(1), 1
    encoder.options = {"qmin": _QUALITY, "qmax": _QUALITY, "flags": "+bitexact"}
    frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format="yuvj420p")
    return b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))


def _from_jpeg(jpeg: bytes) -> Picture:
    (frame,) = av.CodecContext.create("mjpeg", "r").decode(av.Packet(jpeg))
    return np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)


def _store(key: str, cache: Cache, frames: Iterable[tuple[bytes, float]]) -> Video:
    path = cache.path(Shelf.MEDIA, key, ".zip")
    with replacing(path, durable=False) as file, zipfile.ZipFile(file, "w") as archive:
        for second, (jpeg, until) in enumerate(frames):
            # A ZipInfo has a fixed date, so equal pictures give equal bytes.
            archive.writestr(zipfile.ZipInfo(f"{second}.jpg"), jpeg)
            seconds = until
    height, width = _from_jpeg(jpeg).shape[:2]
    entry = {"digest": file_digest(path), "size": [width, height], "seconds": round(seconds, 3), "frames": second + 1}
    cache.write(Shelf.MEDIA, key, entry)
    video = _cached(key, cache)
    assert video
    return video


def _cached(key: str, cache: Cache) -> Video | None:
    entry, path = cache.read(Shelf.MEDIA, key), cache.path(Shelf.MEDIA, key, ".zip")
    if entry is None or not path.exists() or file_digest(path) != entry["digest"]:
        return None
    width, height = entry["size"]
    return Video(path, entry["digest"], width, height, Span(0, entry["seconds"]), tuple(range(entry["frames"])))
