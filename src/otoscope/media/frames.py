"""A video as one JPEG picture a second, prepared once and kept in the cache as a ZIP file."""

import math
import struct
import zipfile
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream
from numpy.typing import NDArray

from otoscope.core.errors import CallFailed
from otoscope.core.span import Span
from otoscope.core.video import LONG_SIDE, Video
from otoscope.media.colour import HLG, PQ, tone_mapped
from otoscope.media.container import (
    CHECKS,
    LONGEST_GAP,
    MATROSKA,
    MP4,
    Undecodable,
    open_container,
    origin,
    picture_stream,
    require_excerpt_within,
    require_readable,
    require_whole,
    require_within_limit,
)
from otoscope.media.digest import media_digest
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
_PAUSE = 0.5
"""Seconds without a frame, which a camera never leaves."""
_BT709 = 1
_QUALITY = "3"


def prepare_frames(path: Path, cache: Cache, excerpt: Span | None = None) -> Video:
    """Frames are chosen by their timestamps, so a variable frame rate cannot shift them against the sound."""
    require_readable(path)
    span = excerpt or Span(0, math.inf)
    key = digest_of([media_digest(path), PREPROCESSING, CHECKS, span.start, span.end])
    return _cached(key, cache) or _store(key, cache, _each_second(path, span))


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
    """The frames of a video, each as a NumPy array of RGB pixels."""
    return map(_from_jpeg, read_jpegs(video))


def _each_second(path: Path, span: Span) -> Iterator[tuple[bytes, float]]:
    """Each second's picture from the start of `span`, with the time until which it stands."""
    framing_warnings(path)
    with open_container(path) as container:
        stream = _decodable_picture(container)
        zero, interval = origin(container) + span.start, float(1 / (stream.average_rate or 25))
        if span.start and container.format.name in (MP4, MATROSKA):
            # The index of an MP4 file goes by the time of decoding, which is a little before that of showing.
            container.seek(round(max(0, zero - 1) * av.time_base))
        second, end, shown, shown_at, drawn, paused, draw = 0, -span.start, None, 0.0, None, False, None
        for frame in container.decode(stream):
            time = end if frame.time is None else frame.time - zero
            if time > max(0, end) + LONGEST_GAP:
                raise Undecodable(f"has a gap of {time - end:.0f} s in its timestamps; export it again")
            require_within_limit(time)
            draw = draw or _painter(frame, float(stream.sample_aspect_ratio or 1))
            if time + _ROUNDING >= span.duration:
                shown, end = shown or frame, span.duration
                break
            lasts = float(frame.duration * frame.time_base) if frame.duration and frame.time_base else interval
            end = min(span.duration, max(end, time + lasts))
            paused = paused or (shown is not None and time - shown_at > _PAUSE)
            while second + _ROUNDING < time:
                # In a video of one frame a second, a slight delay would otherwise put every frame a second late.
                drawn = frame if shown is None or time - second < min(_DELAY, second - shown_at) else shown
                yield _to_jpeg(draw(drawn)), min(second + 1, end)
                second += 1
            shown, shown_at = frame, time
        if shown is None or draw is None:
            raise Undecodable("has no video track that can be decoded; export it again")
        if end < span.duration:
            require_whole(container, stream, span.start + end)
            # While the sound goes on, a player holds the last picture.
            if (sound_end := _sound_end(container) - span.start) >= end + 1:
                end = min(span.duration, sound_end)
            if span != Span(0, math.inf) and (sound_end > -span.start or not container.streams.audio):
                require_excerpt_within(span, span.start + max(end, sound_end))
        # A screen recorder writes a frame only when something changes, so its last one shows how things ended.
        owed = paused and drawn is not shown and second < span.duration
        for last in range(second, max(1, math.ceil(end - _DELAY), second + owed)):
            yield _to_jpeg(draw(shown)), max(min(last + 1, end), last + _ROUNDING)


def _decodable_picture(container: InputContainer) -> VideoStream:
    stream = picture_stream(container)
    if stream is None:
        raise Undecodable("has no video track; name it in the field audio")
    if stream.codec_context is None:
        raise Undecodable("has video in a codec that cannot be decoded; export it again as MP4")
    if stream.codec_context.codec_tag in ("dvh1", "dvhe") and stream.codec_context.color_trc not in (PQ, HLG):
        raise Undecodable("is HDR that only a Dolby Vision player shows in its true colours; export it as SDR or HDR10")
    stream.codec_context.thread_type = "AUTO"
    return stream


def _sound_end(container: InputContainer) -> float:
    """Seconds, as the file states them; 0 where it does not."""
    if not (container.streams.audio and container.duration and container.format.name in (MP4, MATROSKA)):
        return 0.0
    # Matroska's duration counts from timestamp 0, wherever the first frame lies.
    return container.duration / av.time_base - max(0, origin(container)) * (container.format.name == MATROSKA)


def _painter(first: av.VideoFrame, pixel_aspect: float) -> Callable[[av.VideoFrame], Picture]:
    """Gives the frames of a video as a player shows them: scaled, in ordinary colours, turned and mirrored."""
    width, height = _scaled_size(first, pixel_aspect)
    matrix = first.side_data.get("DISPLAYMATRIX")
    # A point x, y is shown at a x + c y, b x + d y.
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
    sideways = abs(b) > abs(a)
    across, down = (-1 if each < 0 else 1 for each in ((c, b) if sideways else (a, d)))

    def draw(frame: av.VideoFrame) -> Picture:
        is_hdr = frame.color_trc in (PQ, HLG)
        pixels = frame.to_ndarray(
            width=width, height=height, format="rgb48le" if is_hdr else "rgb24", interpolation="AREA"
        )
        if is_hdr:
            pixels = tone_mapped(pixels.astype(np.uint16), frame.color_trc, wide_gamut=frame.color_primaries != _BT709)
        return np.ascontiguousarray((pixels.swapaxes(0, 1) if sideways else pixels)[::down, ::across], np.uint8)

    return draw


def _scaled_size(frame: av.VideoFrame, pixel_aspect: float) -> tuple[int, int]:
    """In even numbers, which H.264 needs."""
    width, height = frame.width * pixel_aspect, frame.height
    scale = LONG_SIDE / max(width, height)
    return max(2, 2 * round(width * scale / 2)), max(2, 2 * round(height * scale / 2))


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
