"""Sound or picture as a model is shown it, and its parts when it is too long."""

import math
from dataclasses import dataclass
from itertools import pairwise

from otoscope.conditions.state import Setup
from otoscope.conditions.text_input import TextInput
from otoscope.core.audio import Audio
from otoscope.core.request import Part
from otoscope.core.span import Span
from otoscope.core.video import Video
from otoscope.media.speech import windows


@dataclass(frozen=True)
class MediaInput:
    medium: Audio | Video
    captions: TextInput | None = None
    """A timed transcript that goes with the picture."""

    @property
    def span(self) -> Span:
        return self.medium.span

    @property
    def sound(self) -> Audio | None:
        return self.medium.sound if isinstance(self.medium, Video) else self.medium

    @property
    def heard(self) -> str | None:
        return self.captions.heard if self.captions is not None else None

    def limit(self, setup: Setup, beside: float) -> float | None:
        """The seconds of it that one request may hold, with `beside` seconds of voice samples."""
        limits = [
            setup.audio_limit(setup.viewer, beside) if self.sound else None,
            setup.accepts[setup.viewer].max_video_seconds if isinstance(self.medium, Video) else None,
        ]
        return min((limit for limit in limits if limit is not None), default=None)

    def parts(self, setup: Setup) -> list[Part]:
        medium = self.medium
        shown = medium.capped(setup.accepts[setup.viewer].max_frames) if isinstance(medium, Video) else medium
        return [shown, str(self.captions)] if self.captions else [shown]

    def split(self, limit: float) -> tuple["MediaInput", ...]:
        """At pauses as far as there is sound, and evenly where there is none."""
        if isinstance(self.medium, Audio):
            return tuple(map(MediaInput, windows(self.medium, limit)))
        if self.span.duration <= limit:
            return (self,)
        edges = [part.span.start for part in windows(self.sound, limit)] if self.sound else [self.span.start]
        rest = self.span.end - edges[-1]
        count = math.ceil(rest / limit)
        edges += [edges[-1] + rest * step / count for step in range(1, count)] + [self.span.end]
        spans = [Span(start, end) for start, end in pairwise(edges)]
        return tuple(MediaInput(self.medium.cut(span), self.captions and self.captions.during(span)) for span in spans)
