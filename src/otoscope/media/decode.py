"""Turning any recording into the WAV that models are sent, once."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from otoscope.core.audio import RATE, Audio, Recording
from otoscope.core.errors import InputError
from otoscope.media import wav
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, file_digest, replacing

PREPROCESSING = "pcm16-16k-mono-1"
"""Names what `decode` does to sound. It is part of the cache key and of every signature."""

_SILENT = "is silent"
_SILENCE = 2 / 32768
_UNKNOWN_WAV_SIZES = (0, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)  # left by writers that stream


class Undecodable(InputError):
    """The message completes a sentence that begins with the file's name."""


def decode(path: Path, cache: Cache, *, split_channels: bool = False) -> Recording:
    """The first sound track of `path`. A conforming WAV is used as it stands; all else is cached."""
    try:
        with path.open("rb") as file:
            _require_whole_wav(file, path.stat().st_size)
        if audio := wav.open_conforming(path):
            silent = np.abs(wav.read_samples(audio)).max() < _SILENCE
            return Recording(audio, warnings=(_SILENT,) if silent else ())
        key = digest_of([file_digest(path), PREPROCESSING])
    except FileNotFoundError:
        raise Undecodable("does not exist; relative paths start at the suite file") from None
    except OSError as error:
        raise Undecodable(f"cannot be read ({error.strerror})") from None
    return _cached(key, cache, split_channels) or _convert(path, key, cache, split_channels)


def _require_whole_wav(file: BinaryIO, file_size: int) -> None:
    if not file_size:
        raise Undecodable("is empty; copy or export it again")
    if found := wav.find_samples(file):
        _, offset, size = found
        if size not in _UNKNOWN_WAV_SIZES and offset + size > file_size + 1:
            share = (file_size - offset) / size
            raise Undecodable(f"is cut short ({share:.0%} of its sound is there); copy or export it again")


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
    with ExitStack() as stack:
        files: list[BinaryIO] = []
        length, peak, mix_energy, channel_energy = 0, 0.0, 0.0, 0.0
        for block in _blocks(path):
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
            peak = max(peak, float(np.abs(block).max()))
            mix_energy += float(np.square(mix).sum())
            channel_energy += float(np.square(block).sum()) / len(block)
        if not length:
            raise Undecodable("holds no sound; export it again")
        if peak >= _SILENCE and mix_energy < channel_energy / 100:
            raise Undecodable("has channels that cancel when they are mixed; export one channel, or invert one")
        for file in files:
            file.seek(0)
            file.write(wav.header(length))
    paths = [_track_path(cache, key, track) for track in range(len(files))]
    tracks = [Audio(each, file_digest(each), wav.HEADER_BYTES, length, 0, length) for each in paths]
    warnings = [_SILENT] if peak < _SILENCE else []
    digests = [audio.digest for audio in tracks]
    cache.write(Shelf.MEDIA, key, {"digests": digests, "split": split_channels, "warnings": warnings})
    return _recording(tracks, warnings)


def _blocks(path: Path) -> Iterator[NDArray[np.float32]]:
    """The sound at 16 kHz, as channels x samples."""
    try:
        # With no protocol allowed, a playlist cannot make FFmpeg open another file or an address.
        with (
            path.open("rb") as file,
            av.open(file, "r", options={"protocol_whitelist": "none"}, metadata_errors="ignore") as container,
        ):
            if not container.streams.audio:
                raise Undecodable("has no sound track")
            stream = container.streams.audio[0]
            seconds = 0.0
            for frame in _resampled(container.decode(stream)):
                seconds += frame.samples / RATE
                block = frame.to_ndarray().reshape(frame.samples, -1).T
                yield np.nan_to_num(block.astype(np.float32, copy=False), posinf=1, neginf=-1)
            # An MP3, AAC or AMR file's stated length may be a guess from its bit rate.
            if stream.duration and stream.time_base and container.format.name in _STATE_THEIR_LENGTH:
                stated = float(stream.duration * stream.time_base)
                if seconds < stated - max(0.5, stated / 100):
                    raise Undecodable(f"is cut short ({seconds:.1f} of {stated:.1f} s); copy or export it again")
    except av.FFmpegError as error:
        raise Undecodable(f"cannot be decoded ({error.strerror}); export it again as WAV or FLAC") from None


_STATE_THEIR_LENGTH = {"flac", "aiff", "nistsphere", "mov,mp4,m4a,3gp,3g2,mj2"}


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    resampler, form = None, None
    for frame in frames:
        # Joined files can change their rate part way, and a resampler takes one form only.
        if resampler is None or form != (frame.sample_rate, frame.layout.name, frame.format.name):
            if resampler:
                yield from resampler.resample(None)
            form = (frame.sample_rate, frame.layout.name, frame.format.name)
            resampler = av.AudioResampler("flt", rate=RATE, frame_size=4 * RATE)
        frame.pts = None
        yield from resampler.resample(frame)
    if resampler:
        yield from resampler.resample(None)
