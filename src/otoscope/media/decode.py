"""Turning any recording into the WAV that models are sent, once."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from otoscope.core.audio import RATE, Audio, Recording
from otoscope.core.span import Span
from otoscope.media import wav
from otoscope.media.channels import Cancellation, Channels, phase_shifted_mix
from otoscope.media.container import (
    CHECKS,
    Undecodable,
    raw_format,
    require_excerpt_within,
    require_readable,
    require_within_limit,
)
from otoscope.media.derive import derive
from otoscope.media.digest import media_digest
from otoscope.media.framing import framing_warnings
from otoscope.media.signal import Signal
from otoscope.media.tracks import BLOCK_SECONDS, read_tracks
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, replacing

PREPROCESSING = "pcm16-16k-mono-1"
"""Names what `decode` does to sound. It is part of the cache key and of every signature."""

_SILENT = "is silent"
_SILENCE = 2 / 32768


def decode(path: Path, cache: Cache, *, split_channels: bool = False, excerpt: Span | None = None) -> Recording:
    """The sound of `path`, or only `excerpt` of it. A conforming WAV is used as it stands; all else is cached."""
    require_readable(path)
    if audio := wav.open_conforming(path):
        framing_warnings(path)
        require_within_limit(audio.seconds)
        recording = Recording(audio, warnings=(_SILENT,) * _is_silent(audio))
    else:
        # The same bytes are another sound as mu-law than as A-law.
        source = digest_of([media_digest(path), repr(raw_format(path))])
        key = digest_of([source, PREPROCESSING, CHECKS])
        recording = _cached(key, cache, split_channels) or _convert(path, key, cache, split_channels)
        recording = replace(recording, source=source)
    return _cut_out(recording, excerpt, cache) if excerpt else recording


def _cut_out(recording: Recording, excerpt: Span, cache: Cache) -> Recording:
    """As a file of its own, so that nothing which changes, splits or shares it can reach the rest."""
    seconds = recording.audio.seconds
    require_excerpt_within(excerpt, seconds)
    span = Span(excerpt.start, min(excerpt.end, seconds))
    cut = derive(recording, ["excerpt", span.start, span.end], lambda audio: Signal.of(audio.cut(span)), cache)
    warnings = [warning for warning in recording.warnings if warning != _SILENT] + [_SILENT] * _is_silent(cut.audio)
    source = recording.source and digest_of([recording.source, excerpt.start, excerpt.end])
    return replace(cut, warnings=tuple(warnings), source=source)


def _is_silent(audio: Audio) -> bool:
    return all(map(_is_flat, wav.read_unchecked(audio, BLOCK_SECONDS * RATE)))


def _is_flat(block: Channels) -> bool:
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
        length, silent, cancellation = 0, True, Cancellation()
        for parts in read_tracks(path, warnings):
            block = _all_channels(parts)
            # Where there are several sound tracks, each is one speaker's.
            speakers = [part.mean(axis=0) for part in parts] if len(parts) > 1 else list(block)
            rows = [block.mean(axis=0), *(speakers if split_channels and len(speakers) > 1 else [])]
            if not files:
                for track in range(len(rows)):
                    files.append(stack.enter_context(replacing(_track_path(cache, key, track), durable=False)))
                    files[-1].seek(wav.HEADER_BYTES)
            if len(rows) != len(files):
                raise Undecodable("changes its number of channels part way; export it again")
            for file, row in zip(files, rows, strict=True):
                file.write(wav.to_pcm(row))
            length += block.shape[1]
            silent = silent and _is_flat(block)
            cancellation.watch(block)
        if not length:
            raise Undecodable("has no audio; export it again")
        for file in files:
            file.seek(0)
            file.write(wav.header(length))
        if cancellation.found and not silent:
            files[0].writelines(map(wav.to_pcm, phase_shifted_mix(map(_all_channels, read_tracks(path, [])))))
    paths = [_track_path(cache, key, track) for track in range(len(files))]
    tracks = [Audio(each, media_digest(each), wav.HEADER_BYTES, length, 0, length) for each in paths]
    warnings += [_SILENT] if silent else []
    digests = [audio.digest for audio in tracks]
    cache.write(Shelf.MEDIA, key, {"digests": digests, "split": split_channels, "warnings": warnings})
    return _recording(tracks, warnings)


def _all_channels(tracks: list[Channels]) -> Channels:
    return np.concatenate(tracks) if len(tracks) > 1 else tracks[0]
