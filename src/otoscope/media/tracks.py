"""A file's sound tracks at 16 kHz, side by side and on the file's own clock."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from otoscope.core.audio import RATE
from otoscope.media.channels import Channels, adds_sound
from otoscope.media.container import (
    LONGEST_GAP,
    MATROSKA,
    MP4,
    Soundless,
    Undecodable,
    open_container,
    origin,
    picture_stream,
    require_whole,
    require_within_limit,
)
from otoscope.media.packets import sound_frames

BLOCK_SECONDS = 4
_JITTER = 0.04
"""Seconds by which timestamps may be off through rounding alone."""
_RESTART = 1.0
"""Seconds. Timestamps that fall back by more have begun again, as in files that were joined."""
# Elsewhere FFmpeg works the timestamps out from a bit rate, which a header may state loosely.
_STORE_TIMESTAMPS = {MP4, MATROSKA, "ogg", "mpegts", "flv"}
_EXTRAS = Disposition.comment | Disposition.visual_impaired | Disposition.hearing_impaired | Disposition.dub


def read_tracks(path: Path, warnings: list[str]) -> Iterator[list[Channels]]:
    """A few seconds of each track at a time, equally long. What is doubtful is added to `warnings`."""
    with open_container(path) as container:
        streams = _distinct(path, container, _decodable(container, warnings))
        start = origin(container) if picture_stream(container) or len(streams) > 1 else None
        indexes = [stream.index for stream in streams]
        if len(indexes) == 1:
            yield from ([block] for block in _blocks(path, container, streams[0], start, warnings))
            return
    # Each reads the file for itself, so that none is held in memory while it waits for another.
    yield from _side_by_side([_track(path, index, start, warnings) for index in indexes])


def _decodable(container: InputContainer, warnings: list[str]) -> list[AudioStream]:
    if not container.streams.audio:
        raise Soundless("has no audio track")
    own = [stream for stream in container.streams.audio if not stream.disposition & _EXTRAS]
    streams = [stream for stream in own or container.streams.audio if stream.codec_context]
    if not streams:
        raise Undecodable("has audio in a codec that cannot be decoded; export it again as WAV, FLAC or MP4")
    # An iPhone's QuickTime file has spatial sound in a codec of its own, beside the same sound in stereo.
    if len(streams) < len(own) and container.metadata.get("major_brand", "").strip() != "qt":
        raise Undecodable(
            "has a further audio track, perhaps another speaker's, in a codec that cannot be decoded; export it again "
            "as WAV or FLAC, or keep one track with ffmpeg -i FILE -map 0:a:0 one.flac and name that in the field audio"
        )
    if len(streams) < len(container.streams.audio):
        warnings.append("has an audio track that is left out: a commentary, a dub, or spatial audio")
    return streams


def _distinct(path: Path, container: InputContainer, streams: list[AudioStream]) -> list[AudioStream]:
    """A call has a track for each speaker, and all are heard. A film has its one sound in several codecs."""
    best, start = container.streams.best("audio"), origin(container)
    main = next((stream for stream in streams if best and stream.index == best.index), streams[0])
    streams = [
        stream
        for stream in streams
        if stream is main or adds_sound(_side_by_side([_track(path, each.index, start, []) for each in (main, stream)]))
    ]
    if len(languages := sorted({stream.language or "und" for stream in streams} - {"und"})) > 1:
        raise Undecodable(
            f"has audio tracks in several languages ({', '.join(languages)}); choose one with "
            f"ffmpeg -i FILE -map 0:a:0 one.flac, or mix them with -filter_complex amix={len(streams)}, "
            "and name the result in the field audio"
        )
    return streams


def _track(path: Path, index: int, start: float | None, warnings: list[str]) -> Iterator[Channels]:
    with open_container(path) as container:
        stream = next(stream for stream in container.streams.audio if stream.index == index)
        yield from _blocks(path, container, stream, start, warnings)


def _side_by_side(tracks: Sequence[Iterator[Channels]]) -> Iterator[list[Channels]]:
    """A track that has ended is silent."""
    held = [np.zeros((1, 0), np.float32)] * len(tracks)
    while True:
        held = [block if block.size else next(track, block) for block, track in zip(held, tracks, strict=True)]
        if not (count := min((block.shape[1] for block in held if block.size), default=0)):
            return
        yield [block[:, :count] if block.size else np.zeros((len(block), count), np.float32) for block in held]
        held = [block[:, count:] for block in held]


def _blocks(
    path: Path, container: InputContainer, stream: AudioStream, start: float | None, warnings: list[str]
) -> Iterator[Channels]:
    frames = sound_frames(path, container, stream, warnings)
    if start is not None or container.format.name in _STORE_TIMESTAMPS:
        frames = _on_the_clock(frames, start)
    seconds = 0.0
    for frame in _resampled(frames):
        seconds += frame.samples / RATE
        require_within_limit(seconds)
        block = frame.to_ndarray().reshape(frame.samples, -1).T
        yield np.nan_to_num(block.astype(np.float32, copy=False), posinf=1, neginf=-1)
    require_whole(container, stream, seconds)


def _on_the_clock(frames: Iterator[av.AudioFrame], start: float | None) -> Iterator[av.AudioFrame]:
    """Sound may begin after `start`, and nothing is stored while a caller is muted. Silence there keeps times true."""
    clock, before = start, 0.0
    for frame in frames:
        if frame.time is not None and (clock is None or frame.time - clock < min(0, before) - _RESTART):
            clock = frame.time
        ahead = before = 0.0 if frame.time is None or clock is None else frame.time - clock
        if ahead > LONGEST_GAP:
            raise Undecodable(f"has a gap of {ahead:.0f} s in its timestamps; export it again")
        if ahead > _JITTER:
            for count in np.diff([*range(0, missing := round(ahead * frame.sample_rate), frame.sample_rate), missing]):
                yield _silence_like(frame, int(count))
        if clock is not None:
            clock += ahead * (ahead > _JITTER) + frame.samples / frame.sample_rate
        yield frame


def _silence_like(frame: av.AudioFrame, samples: int) -> av.AudioFrame:
    silence = av.AudioFrame(frame.format.name, frame.layout, samples)
    silence.sample_rate = frame.sample_rate
    for plane in silence.planes:
        plane.update((b"\x80" if frame.format.name.startswith("u8") else b"\0") * plane.buffer_size)
    return silence


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    resampler, form = None, None
    for frame in frames:
        # Joined files can change their rate part way, and a resampler takes one form only.
        if resampler is None or form != (frame.sample_rate, frame.layout.name, frame.format.name):
            if resampler:
                yield from resampler.resample(None)
            form = (frame.sample_rate, frame.layout.name, frame.format.name)
            resampler = av.AudioResampler("flt", rate=RATE, frame_size=BLOCK_SECONDS * RATE)
        frame.pts = None
        yield from resampler.resample(frame)
    if resampler:
        yield from resampler.resample(None)
