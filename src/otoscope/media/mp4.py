"""A video's frames and sound as an MP4 file, for services that take one."""

import io
from contextlib import suppress
from fractions import Fraction

import av
import numpy as np

from otoscope.core.audio import RATE
from otoscope.core.once import Once
from otoscope.core.video import Video
from otoscope.media.derive import cached_file
from otoscope.media.encode import audio_frame
from otoscope.media.frames import read_pictures
from otoscope.media.signal import Signal
from otoscope.storage.cache import Cache

# The requests in flight share one copy.
_FILES = Once[bytes](keep=2, at_once=2)


def mp4_bytes(video: Video, cache: Cache) -> bytes:
    """H.264 at `video.fps`, with an AAC track only if `video.sound` is set. Both start at 0."""
    return _FILES.get((cache.root, video.key), lambda: _stored(video, cache))


def _stored(video: Video, cache: Cache) -> bytes:
    with suppress(OSError):
        return cached_file(cache, [video.key, "mp4-1"], ".mp4", lambda file: file.write(_encode(video))).read_bytes()
    return _encode(video)


def _encode(video: Video) -> bytes:
    file, rate = io.BytesIO(), Fraction(video.fps).limit_denominator(10_000)
    with av.open(file, "w", format="mp4", options={"fflags": "+bitexact"}) as container:
        # No reordered frames: loaders that seek by index misplace them at so low a rate.
        options = {"crf": "23", "preset": "veryfast", "bf": "0", "g": "10", "threads": "1"}
        picture = container.add_stream("libx264", rate=rate, options=options)
        codec = picture.codec_context
        codec.width, codec.height, codec.pix_fmt = video.width, video.height, "yuv420p"
        sound = container.add_stream("aac", rate=RATE, layout="mono") if video.sound else None
        samples = Signal.of(video.sound or np.zeros(0, np.float32))
        if sound:
            sound.codec_context.bit_rate = 48_000
        edges = [min(len(samples), round(at * RATE / rate)) for at in range(len(video.frames))] + [len(samples)]
        for at, pixels in enumerate(read_pictures(video)):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = at, 1 / rate
            container.mux(picture.encode(frame))
            if sound and edges[at + 1] > edges[at]:
                block = audio_frame(samples.part(edges[at], edges[at + 1]), "fltp", RATE)
                block.pts, block.time_base = edges[at], Fraction(1, RATE)
                container.mux(sound.encode(block))
        container.mux(picture.encode(None))
        if sound:
            container.mux(sound.encode(None))
    return file.getvalue()
