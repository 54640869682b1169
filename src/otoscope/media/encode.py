"""Resampling, retiming and compressing sound."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import BinaryIO, Literal

import av
import numpy as np
from av.audio.stream import AudioStream

from otoscope.core.audio import RATE
from otoscope.media.signal import Signal
from otoscope.media.wav import Samples, to_pcm


def resample(samples: Samples, rate: int, to: int = RATE) -> Samples:
    return np.concatenate([*resampled([samples], rate, to)])


def resampled(blocks: Iterable[Samples], rate: int, to: int = RATE) -> Iterator[Samples]:
    # One for all the blocks: a resampler holds its threads and buffers until the garbage collector finds it.
    resampler = av.AudioResampler("flt", "mono", to)
    for block in chain(blocks, [None]):
        for frame in resampler.resample(None if block is None else audio_frame(block, "flt", rate)):
            yield np.asarray(frame.to_ndarray()[0], np.float32)


def change_tempo(sound: Signal, factor: float) -> Iterator[Samples]:
    """`factor` times as fast, from 0.5 to 2, at the same pitch."""

    def filtered() -> Iterator[Samples]:
        graph = av.filter.Graph()
        source = graph.add_abuffer(format="flt", sample_rate=RATE, layout="mono", time_base=Fraction(1, RATE))
        graph.link_nodes(source, graph.add("atempo", str(factor)), graph.add("abuffersink")).configure()
        for block in chain(sound, [None]):
            graph.push(None if block is None else audio_frame(block, "flt", RATE))
            with suppress(av.error.EOFError, av.error.BlockingIOError):
                while isinstance(frame := graph.pull(), av.AudioFrame):
                    yield np.asarray(frame.to_ndarray()[0], np.float32)

    return with_length(filtered(), max(1, round(len(sound) / factor)))


def with_length(blocks: Iterable[Samples], length: int) -> Iterator[Samples]:
    """Cut or padded. A filter's length is off by a few of its windows, and reference times rely on the exact one."""
    for block in blocks:
        yield block[:length]
        length = max(0, length - len(block))
    yield np.zeros(length, np.float32)


def encode(samples: Samples, codec: Literal["flac", "opus"], *, bit_rate: int = 24_000) -> bytes:
    """A FLAC file, which is lossless, or an Ogg Opus file at `bit_rate`. Equal sound gives equal bytes."""
    write_encoded(file := io.BytesIO(), [samples], codec, bit_rate=bit_rate)
    return file.getvalue()


def decode_flac(content: bytes) -> Samples:
    """The reverse of `encode`, for sound that must not touch the disk."""
    with av.open(io.BytesIO(content), "r", format="flac") as container:
        pcm = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    return np.asarray(pcm / np.float32(32768), np.float32)


def write_encoded(
    file: BinaryIO, blocks: Iterable[Samples], codec: Literal["flac", "opus"], *, bit_rate: int = 24_000
) -> None:
    container_format, encoder = ("flac", "flac") if codec == "flac" else ("ogg", "libopus")
    with av.open(file, "w", format=container_format, options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream(encoder, rate=RATE, layout="mono")
        assert isinstance(stream, AudioStream)
        if codec == "opus":
            stream.codec_context.bit_rate = bit_rate
        written = 0
        for block in blocks:
            frame = audio_frame(np.frombuffer(to_pcm(block), "<i2"), "s16", RATE)
            frame.pts, written = written, written + len(block)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def audio_frame(samples: np.ndarray, sample_format: str, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], sample_format, "mono")
    frame.sample_rate, frame.pts = rate, 0
    return frame
