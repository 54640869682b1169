"""A reference to a video's prepared frames. `otoscope.media` makes these and reads their pictures."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from otoscope.core.audio import Audio, Recording
from otoscope.core.span import Span

LONG_SIDE = 480


@dataclass(frozen=True, slots=True)
class Video:
    """Frames of a video, upright and scaled. Frame `n` is what is on screen `n` seconds in."""

    path: Path
    digest: str
    width: int
    height: int
    span: Span
    """The part of the whole video that this is."""
    frames: tuple[int, ...]
    """Those that are shown: the nearest to evenly spaced times from the start of `span`."""
    fps: float = 1.0
    """Below 1 where a model's cap has thinned the frames."""
    blank: frozenset[int] = frozenset()
    """Frames that are shown black."""
    sound: Audio | None = None
    """The sound track for `span`, where the model is to hear it."""

    @property
    def seconds(self) -> float:
        return self.span.duration

    @property
    def key(self) -> str:
        """Equal for equal pictures and sound, wherever the file lies."""
        shown = ",".join("-" if frame in self.blank else str(frame) for frame in self.frames)
        return f"{self.digest}:{self.span.start}:{self.span.end}:{shown}:{self.sound and self.sound.key}"

    def cut(self, span: Span) -> "Video":
        """The part within `span`, which is in the whole video's time."""
        frames = self._nearest(span.start + second for second in range(max(1, math.ceil(span.duration - 1e-6))))
        sound = self.sound.cut(span) if self.sound and self.sound.span.overlap(span) else None
        return replace(self, span=span, frames=frames, fps=1.0, sound=sound)

    def with_sound(self, sound: Audio) -> "Video":
        """Where the sound outlasts the picture, the last frame is held."""
        span = Span(self.span.start, max(self.span.end, sound.span.end))
        return replace(self.cut(span) if span.end >= self.span.end + 1 else self, span=span, sound=sound)

    def capped(self, most: int | None) -> "Video":
        """At most `most` frames, spread over the whole span, so that the end is never what is lost."""
        if most is None or len(self.frames) <= most:
            return self
        step = self.seconds / most
        return replace(self, frames=self._nearest(self.span.start + step * at for at in range(most)), fps=1 / step)

    def without(self, spans: Iterable[Span]) -> "Video":
        """With black for every frame whose second one of `spans` reaches into."""
        hidden = {frame for span in spans for frame in range(math.floor(span.start), math.ceil(span.end))}
        return replace(self, blank=self.blank | hidden.intersection(self.frames))

    def _nearest(self, times: Iterable[float]) -> tuple[int, ...]:
        return tuple(min(self.frames[-1], math.floor(time + 0.5)) for time in times)


@dataclass(frozen=True, slots=True)
class Media:
    """An item's files, prepared."""

    recording: Recording | None = None
    """`None` also for a video that has no sound track."""
    video: Video | None = None
    """Only where some condition shows the picture."""
    digest: str = ""
    """Of the decoded sound and the video file."""
    source: str | None = None
    """Of the files alone, where the sound needed a decoder."""
    earlier: tuple[Audio, ...] = ()
    """The sound of each of `Item.spoken_turns`."""

    @property
    def seconds(self) -> float | None:
        lengths = [each.seconds for each in (self.recording and self.recording.audio, self.video) if each]
        return max(lengths, default=None)
