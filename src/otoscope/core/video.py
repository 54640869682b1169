"""A reference to a video's prepared frames. `otoscope.media` makes these and reads their pictures."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from otoscope.core.audio import Audio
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
        return replace(self, span=span, frames=frames, fps=1.0, sound=self.sound and self.sound.cut(span))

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

    def only(self, spans: Iterable[Span]) -> "Video":
        """With black for exactly the frames that `without` would leave."""
        kept = replace(self, blank=frozenset()).without(spans).blank
        return replace(self, blank=self.blank | frozenset(self.frames) - kept)

    def _nearest(self, times: Iterable[float]) -> tuple[int, ...]:
        return tuple(min(self.frames[-1], math.floor(time + 0.5)) for time in times)
