"""A video as the parts of a chat message."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from otoscope.core.audio import Audio
from otoscope.core.video import Video
from otoscope.media.frames import read_jpegs
from otoscope.media.mp4 import mp4_bytes
from otoscope.models.http.json_body import Base64
from otoscope.storage.cache import Cache

Piece = str | Audio | dict[str, Any]
"""Text, a clip, or a part that is ready to send."""


@dataclass(frozen=True)
class VideoContent:
    """What stands for a video in one dialect."""

    pieces: Sequence[Piece] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Further fields of the request."""
    warning: str | None = None


def as_images(video: Video) -> list[Piece]:
    """Each frame after its time in the whole video, and then the sound."""
    pieces: list[Piece] = []
    for second, jpeg in zip(_times(video), read_jpegs(video), strict=True):
        image = {"type": "image_url", "image_url": {"url": Base64(jpeg, "data:image/jpeg;base64,")}}
        pieces += [f"[{second // 60:02d}:{second % 60:02d}]", image]
    return [*pieces, video.sound] if video.sound else pieces


def as_file(video: Video, cache: Cache, *, track_is_heard: bool, **beside: object) -> list[Piece]:
    """An MP4 file, with the fields `beside` its address.

    Most models ignore a sound track without a word. They get the sound as a clip, which they hear or refuse.
    """
    apart = None if track_is_heard else video.sound
    content = mp4_bytes(replace(video, sound=None) if apart else video, cache)
    part = {"type": "video_url", "video_url": {"url": Base64(content, "data:video/mp4;base64,")}, **beside}
    return [part, apart] if apart else [part]


def _times(video: Video) -> Iterator[int]:
    for at, frame in enumerate(video.frames):
        due = video.span.start + at / video.fps
        # The last frame is held while the sound goes on.
        yield frame if due - frame < 1 else math.floor(due + 0.5)
