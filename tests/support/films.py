"""Videos that a stand-in model can read: a white flash and a beep at known times."""

import io
from fractions import Fraction

import av
import numpy as np

from support.sound import tone


def write_film(
    path, seconds, *, flash=None, times=None, sound=True, sound_starts=0.0, size=(96, 64), rotation=0, tags=()
):
    """Grey, with a white left half from `flash` for a second, when a beep sounds too.

    `times` are the frames' timestamps; the sound track begins `sound_starts` seconds after the picture.
    """
    times = np.arange(0, seconds, 0.5) if times is None else times
    with av.open(str(path), "w") as container:
        container.metadata.update(tags)
        picture = container.add_stream("libx264", rate=2, options={"preset": "ultrafast"})
        picture.codec_context.width, picture.codec_context.height = size
        picture.time_base = picture.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            picture.set_display_rotation(rotation)
        track = container.add_stream("aac", rate=16000, layout="mono") if sound else None
        for time in times:
            pixels = np.full((size[1], size[0], 3), 100, np.uint8)
            if flash is not None and flash <= time < flash + 1:
                pixels[:, : size[0] // 2] = 255
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = round(1000 * time), Fraction(1, 1000)
            container.mux(picture.encode(frame))
        container.mux(picture.encode(None))
        if track:
            samples = tone(200, seconds) / 20
            if flash is not None:
                samples[round(flash * 16000) : round(flash * 16000) + 16000] = tone(1000)
            first = round(sound_starts * 16000)
            frame = av.AudioFrame.from_ndarray(samples[None, first:].astype(np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts, frame.time_base = 16000, first, Fraction(1, 16000)
            container.mux(track.encode(frame))
            container.mux(track.encode(None))
    return path


def flashes(pictures):
    """The positions of the pictures that hold the flash."""
    return [at for at, picture in enumerate(pictures) if picture.max() > 200]


def beep_start(samples):
    """In seconds; `None` without a beep. `samples` may be floats or 16-bit integers."""
    loud = np.flatnonzero(np.abs(samples) > (0.2 if samples.dtype.kind == "f" else 6500))
    return loud[0] / 16000 if len(loud) else None


def open_mp4(content):
    """The frames' times, the frames, and the samples or `None`, as a server's loader would find them."""
    with av.open(io.BytesIO(content)) as container:
        frames = list(container.decode(video=0))
        has_sound = bool(container.streams.audio)
    samples = None
    if has_sound:
        with av.open(io.BytesIO(content)) as container:
            samples = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    return [frame.time for frame in frames], [frame.to_ndarray(format="rgb24") for frame in frames], samples
