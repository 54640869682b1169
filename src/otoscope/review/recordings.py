"""The recordings that the page may play, under ids that tell nothing of their files."""

import base64
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from otoscope.core.audio import RATE, Audio
from otoscope.core.item import Item
from otoscope.core.span import Span
from otoscope.core.target import ShortAnswer
from otoscope.media import wav
from otoscope.media.container import CHECKS, Soundless, Undecodable, open_container, picture_stream
from otoscope.media.decode import decode
from otoscope.media.derive import cached_file
from otoscope.media.digest import media_digest
from otoscope.media.frames import prepare_frames
from otoscope.media.signal import Signal
from otoscope.report.html.playable import for_a_browser
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of

_PEAKS_A_SECOND = 100


@dataclass(frozen=True)
class MediaFiles:
    audio: Path | None
    video: Path | None
    excerpt: Span | None = None
    cut: Span | None = None
    """A voice sample, where the rest of the recording must not be heard."""
    sees: bool = True

    @classmethod
    def of(cls, item: Item) -> Self:
        return cls(item.audio, item.video, item.excerpt)

    @property
    def id(self) -> str:
        return digest_of(repr(self))[:24]


@dataclass(frozen=True)
class Track:
    path: Path
    content_type: str


@dataclass(frozen=True)
class Playable:
    seconds: float
    peaks: str
    """Base64 of one byte for each hundredth of a second."""
    tracks: dict[str, Track]
    """`sound`, `picture`, or both where the sound is not the picture's own."""


class Library:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._sources: dict[str, MediaFiles] = {}
        self._ready: dict[str, Playable] = {}
        self._preparing: dict[str, threading.Lock] = {}

    def add(self, source: MediaFiles) -> str | None:
        if not (source.audio or source.video):
            return None
        self._sources[media := source.id] = source
        return media

    def __contains__(self, media: str) -> bool:
        return media in self._sources

    def stamp(self, media: str) -> object:
        files = (self._sources[media].audio, self._sources[media].video)
        return [(path.stat().st_size, path.stat().st_mtime_ns) for path in files if path and path.exists()]

    def open(self, media: str) -> Playable:
        """Raises `Undecodable`, whose message does not name the file."""
        with self._preparing.setdefault(media, threading.Lock()):
            ready = self._ready.get(media)
            if not (ready and all(track.path.exists() for track in ready.tracks.values())):
                self._ready[media] = ready = self._prepare(self._sources[media])
        return ready

    def _prepare(self, source: MediaFiles) -> Playable:
        film, recording = source.video if source.sees else None, source.audio or source.video
        assert recording
        try:
            sound = decode(recording, self._cache, excerpt=source.excerpt).audio
        except Soundless:
            if source.audio or not film:
                raise
            seconds = prepare_frames(film, self._cache, source.excerpt).seconds
            return Playable(seconds, "", {"picture": self._picture(film, source.excerpt)})
        sound = sound.cut(source.cut) if source.cut else sound
        playable = Playable(sound.seconds, _peaks(sound), {})
        if source.audio or not film:
            playable.tracks["sound"] = self._sound(sound)
        if film:
            playable.tracks["picture"] = picture = self._picture(film, source.excerpt)
            return replace(playable, seconds=max(sound.seconds, _picture_seconds(picture.path)))
        return playable

    def _sound(self, sound: Audio) -> Track:
        """As models hear it. A WAV file also seeks to the sample, which MP3 does not."""
        if sound.whole and sound.path.stat().st_size == wav.HEADER_BYTES + 2 * sound.length:
            return Track(sound.path, "audio/wav")
        # A part, or a file that has room for tags.
        path = cached_file(self._cache, [sound.key, "cut"], ".wav", lambda file: wav.write(file, Signal.of(sound)))
        return Track(path, "audio/wav")

    def _picture(self, film: Path, excerpt: Span | None) -> Track:
        suffix, write = for_a_browser(film, excerpt, self._cache, picture=True)
        recipe = [media_digest(film), repr(excerpt), CHECKS, "for a browser"]
        return Track(cached_file(self._cache, recipe, f".{suffix}", write), f"video/{suffix}")


def blank_item(path: Path) -> Item:
    """One that only stands for its recording."""
    film = has_picture(path)
    return Item(id="", question="", target=ShortAnswer(""), audio=None if film else path, video=path if film else None)


def has_picture(path: Path) -> bool:
    try:
        with open_container(path) as container:
            return picture_stream(container) is not None
    except (Undecodable, OSError):
        return False


def _picture_seconds(film: Path) -> float:
    with open_container(film) as container:
        stream = picture_stream(container)
        return float(stream.duration * stream.time_base) if stream and stream.duration and stream.time_base else 0.0


def _peaks(sound: Audio) -> str:
    if not sound.seconds:
        return ""
    step, blocks = RATE // _PEAKS_A_SECOND, wav.read_blocks(sound, 60 * RATE)
    peaks = np.concatenate([np.maximum.reduceat(np.abs(block), np.arange(0, len(block), step)) for block in blocks])
    # The root lifts a quiet speaker beside a loud one.
    levels = np.sqrt(peaks / max(float(peaks.max()), 0.01))
    return base64.b64encode(np.rint(255 * levels).astype(np.uint8).tobytes()).decode()
