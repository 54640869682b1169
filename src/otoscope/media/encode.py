"""Resampling, retiming and compressing sound."""

import io
from contextlib import suppress
from fractions import Fraction
from typing import Literal

import av
import numpy as np
from av.audio.stream import AudioStream

from otoscope.core.audio import RATE
from otoscope.media.wav import Samples, to_pcm


def resample(samples: Samples, rate: int, to: int = RATE) -> Samples:
    resampler = av.AudioResampler("flt", "mono", to)
    frames = [*resampler.resample(audio_frame(samples, "flt", rate)), *resampler.resample(None)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames]).astype(np.float32)


def change_tempo(samples: Samples, factor: float) -> Samples:
    """`factor` times as fast, from 0.5 to 2, at the same pitch."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(format="flt", sample_rate=RATE, layout="mono", time_base=Fraction(1, RATE))
    graph.link_nodes(source, graph.add("atempo", str(factor)), graph.add("abuffersink")).configure()
    graph.push(audio_frame(samples, "flt", RATE))
    graph.push(None)
    blocks = [np.zeros(0, np.float32)]
    with suppress(av.error.EOFError):
        while isinstance(frame := graph.pull(), av.AudioFrame):
            blocks.append(frame.to_ndarray()[0])
    # The filter's length is off by a few of its windows, and reference times rely on the exact one.
    length = max(1, round(len(samples) / factor))
    return np.pad(np.concatenate(blocks), (0, length))[:length].astype(np.float32)


def encode(samples: Samples, codec: Literal["flac", "opus"], *, bit_rate: int = 24_000) -> bytes:
    """A FLAC file, which is lossless, or an Ogg Opus file at `bit_rate`. Equal sound gives equal bytes."""
    container_format, encoder = ("flac", "flac") if codec == "flac" else ("ogg", "libopus")
    file = io.BytesIO()
    with av.open(file, "w", format=container_format, options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream(encoder, rate=RATE, layout="mono")
        assert isinstance(stream, AudioStream)
        if codec == "opus":
            stream.codec_context.bit_rate = bit_rate
        container.mux(stream.encode(audio_frame(np.frombuffer(to_pcm(samples), "<i2"), "s16", RATE)))
        container.mux(stream.encode(None))
    return file.getvalue()


def audio_frame(samples: np.ndarray, sample_format: str, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], sample_format, "mono")
    frame.sample_rate, frame.pts = rate, 0
    return frame
