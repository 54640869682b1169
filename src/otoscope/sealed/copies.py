"""An item's media as they leave the owner's hands: made afresh from the samples and frames, so nothing else does."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np

from otoscope.core.audio import Audio
from otoscope.core.item import Item
from otoscope.core.video import Media, Video
from otoscope.media.encode import encode
from otoscope.media.mp4 import mp4_bytes
from otoscope.media.wav import read_samples
from otoscope.storage.cache import Cache


@dataclass(frozen=True)
class Copy:
    fingerprint: str
    """Equal for equal sound or frames, whatever the file's name and metadata."""
    source: Audio | Video = field(compare=False)
    cuts: tuple[Audio, ...] = ()
    """Parts of the sound that stand in its place, one after another."""

    @property
    def suffix(self) -> str:
        return ".flac" if isinstance(self.source, Audio) else ".mp4"

    def content(self) -> bytes:
        if isinstance(self.source, Audio):
            return encode(np.concatenate([read_samples(cut) for cut in self.cuts or [self.source]]), "flac")
        return mp4_bytes(self.source, Cache.default())


Copies = tuple[Copy | None, Copy | None]
"""Of an item's sound and picture. They stay apart so that the sound stays lossless."""


def copies_of(media: Media) -> Copies:
    audio, video = media.recording and media.recording.audio, media.video
    return (
        Copy(hashlib.sha256(read_samples(audio).tobytes()).hexdigest(), audio) if audio else None,
        Copy(video.digest, video) if video else None,
    )


def cuts_of(copies: Copies, item: Item) -> Copies:
    """All that is shown of an item with `clips_only`."""
    sound, _ = copies
    assert sound and isinstance(sound.source, Audio)
    return replace(sound, cuts=tuple(sound.source.cut(clip.span) for clip in item.clips)), None
