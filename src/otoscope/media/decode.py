"""Turning any recording into the WAV that models are sent, once."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.audio.stream import AudioStream
from numpy.typing import NDArray

from otoscope.core.audio import RATE, Audio, Recording
from otoscope.core.span import Span
from otoscope.media import wav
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
from otoscope.media.packets import sound_frames
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, file_digest, replacing

PREPROCESSING = "pcm16-16k-mono-1"
"""Names what `decode` does to sound. It is part of the cache key and of every signature."""

_SILENT = "is silent"
_SILENCE = 2 / 32768
_BLOCK = 4
"""Seconds that are handled at once."""
_JITTER = 0.04
"""Seconds by which timestamps may be off through rounding alone."""


class Soundless(Undecodable):
    """The file is whole, but has no sound track."""


def decode(path: Path, cache: Cache, *, split_channels: bool = False) -> Recording:
    """The main sound track of `path`. A conforming WAV is used as it stands; all else is cached."""
    require_readable(path)
    if audio := wav.open_conforming(path):
        framing_warnings(path)
        require_within_limit(audio.seconds)
        cuts = (audio.cut(Span(start, start + _BLOCK)) for start in range(0, math.ceil(audio.seconds), _BLOCK))
        return Recording(audio, warnings=(_SILENT,) if all(_is_flat(wav.read_samples(cut)) for cut in cuts) else ())
    key = digest_of([file_digest(path), PREPROCESSING, CHECKS])
    return _cached(key, cache, split_channels) or _convert(path, key, cache, split_channels)


def _is_flat(block: NDArray[np.float32]) -> bool:
    """By how much it moves, not by its level: silence in A-law or in 8 bits is not zero."""
    return bool(block.std(axis=-1).max() < _SILENCE)


def _track_path(cache: Cache, key: str, track: int) -> Path:
    """Track 0 is the mix, and track N is channel N."""
    return cache.path(Shelf.MEDIA, key, f".{track}.wav")


def _cached(key: str, cache: Cache, split_channels: bool) -> Recording | None:
    entry = cache.read(Shelf.MEDIA, key)
    if entry is None or (split_channels and not entry["split"]):
        return None
    tracks: list[Audio] = []
    for track, digest in enumerate(entry["digests"] if split_channels else entry["digests"][:1]):
        path = _track_path(cache, key, track)
        audio = wav.open_conforming(path) if path.exists() else None
        if audio is None or audio.digest != digest:
            return None
        tracks.append(audio)
    return _recording(tracks, entry["warnings"])


def _recording(tracks: list[Audio], warnings: list[str]) -> Recording:
    # Mono saved as stereo is one speaker track, not two.
    channels = tuple({audio.digest: audio for audio in tracks[1:]}.values())
    return Recording(tracks[0], channels if len(channels) > 1 else (), tuple(warnings))


def _convert(path: Path, key: str, cache: Cache, split_channels: bool) -> Recording:
    warnings = framing_warnings(path)
    with ExitStack() as stack:
        files: list[BinaryIO] = []
        length, silent, mix_energy, channel_energy = 0, True, 0.0, 0.0
        for block in _blocks(path, warnings):
            mix = block.mean(axis=0)
            rows = [mix, *block] if split_channels and len(block) > 1 else [mix]
            if not files:
                for track in range(len(rows)):
                    files.append(stack.enter_context(replacing(_track_path(cache, key, track), durable=False)))
                    files[-1].seek(wav.HEADER_BYTES)
            if len(rows) != len(files):
                raise Undecodable("changes its number of channels part way; export it again")
            for file, row in zip(files, rows, strict=True):
                file.write(wav.to_pcm(row))
            length += len(mix)
            silent = silent and _is_flat(block)
            mix_energy += float(mix.var()) * len(mix)
            channel_energy += float(block.var(axis=1).mean()) * len(mix)
        if not length:
            raise Undecodable("holds no sound; export it again")
        if not silent and mix_energy < channel_energy / 100:
            raise Undecodable("has channels that cancel when they are mixed; export one channel, or invert one")
        for file in files:
            file.seek(0)
            file.write(wav.header(length))
    paths = [_track_path(cache, key, track) for track in range(len(files))]
    tracks = [Audio(each, file_digest(each), wav.HEADER_BYTES, length, 0, length) for each in paths]
    warnings += [_SILENT] if silent else []
    digests = [audio.digest for audio in tracks]
    cache.write(Shelf.MEDIA, key, {"digests": digests, "split": split_channels, "warnings": warnings})
    return _recording(tracks, warnings)


def _blocks(path: Path, warnings: list[str]) -> Iterator[NDArray[np.float32]]:
    """The sound at 16 kHz, as channels x samples."""
    with open_container(path) as container:
        stream = container.streams.best("audio")
        if not isinstance(stream, AudioStream):
            raise Soundless("has no sound track")
        if stream.codec_context is None:
            raise Undecodable("has sound in a codec that cannot be decoded; export it again as WAV, FLAC or MP4")
        if (tracks := len(container.streams.audio)) > 1:
            warnings.append(f"has {tracks} sound tracks, of which only the main one is used; mix them if all matter")
        frames = sound_frames(path, container, stream, warnings)
        if picture_stream(container):
            frames = _on_the_clock(frames, origin(container))
        seconds = 0.0
        for frame in _resampled(frames):
            seconds += frame.samples / RATE
            require_within_limit(seconds)
            block = frame.to_ndarray().reshape(frame.samples, -1).T
            yield np.nan_to_num(block.astype(np.float32, copy=False), posinf=1, neginf=-1)
        require_whole(container, stream, seconds)


def _on_the_clock(frames: Iterator[av.AudioFrame], start: float) -> Iterator[av.AudioFrame]:
    """A video's sound may begin late or drop out. Silence there keeps it in step with the picture."""
    clock = start
    for frame in frames:
        ahead = 0.0 if frame.time is None else frame.time - clock
        if ahead > LONGEST_GAP:
            raise Undecodable(f"has a gap of {ahead:.0f} s in its timestamps; export it again")
        if ahead > _JITTER:
            for count in np.diff([*range(0, missing := round(ahead * frame.sample_rate), frame.sample_rate), missing]):
                yield _silence_like(frame, int(count))
            clock += ahead
        yield frame
        clock += frame.samples / frame.sample_rate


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
            resampler = av.AudioResampler("flt", rate=RATE, frame_size=_BLOCK * RATE)
        frame.pts = None
        yield from resampler.resample(frame)
    if resampler:
        yield from resampler.resample(None)
