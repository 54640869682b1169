"""Resampling and compressing sound."""

import io
from typing import Literal

import av
import numpy as np
from av.audio.stream import AudioStream

from otoscope.core.audio import RATE
from otoscope.media.wav import Samples, to_pcm


def resample(samples: Samples, rate: int, to: int = RATE) -> Samples:
    resampler = av.AudioResampler("flt", "mono", to)
    frames = [*resampler.resample(_frame(samples, "flt", rate)), *resampler.resample(None)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames]).astype(np.float32)


def encode(samples: Samples, codec: Literal["flac", "opus"], *, bit_rate: int = 24_000) -> bytes:
    """A FLAC file, which is lossless, or an Ogg Opus file at `bit_rate`. Equal sound gives equal bytes."""
    container_format, encoder = ("flac", "flac") if codec == "flac" else ("ogg", "libopus")
    file = io.BytesIO()
    with av.open(file, "w", format=container_format, options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream(encoder, rate=RATE, layout="mono")
        assert isinstance(stream, AudioStream)
        if codec == "opus":
            stream.bit_rate = bit_rate
        container.mux(stream.encode(_frame(np.frombuffer(to_pcm(samples), "<i2"), "s16", RATE)))
        container.mux(stream.encode(None))
    return file.getvalue()


def _frame(samples: np.ndarray, sample_format: str, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], sample_format, "mono")
    frame.sample_rate, frame.pts = rate, 0
    return frame
