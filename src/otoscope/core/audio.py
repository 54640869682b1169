"""A reference to decoded sound. `otoscope.media` makes these and reads their samples."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from otoscope.core.span import Span

RATE = 16_000
"""Samples a second in everything that a model is sent: mono, 16 bit."""


@dataclass(frozen=True, slots=True)
class Audio:
    """Samples `first` up to `last` of a conforming WAV file."""

    path: Path = field(repr=False)
    """Only for `otoscope.media`: a model must not learn it, as a file's name can give the answer away."""
    digest: str
    """SHA-256 of the file."""
    offset: int
    """The byte at which the file's samples begin."""
    length: int
    """Samples in the file."""
    first: int
    last: int

    @property
    def seconds(self) -> float:
        return (self.last - self.first) / RATE

    @property
    def span(self) -> Span:
        """Where these samples lie in the whole recording."""
        return Span(self.first / RATE, self.last / RATE)

    @property
    def whole(self) -> bool:
        return self.first == 0 and self.last == self.length

    @property
    def key(self) -> str:
        """Equal for equal sound, wherever the file lies."""
        return f"{self.digest}:{self.first}:{self.last}"

    def cut(self, span: Span) -> "Audio":
        """The part within `span`, which is in the whole recording's time."""
        first = min(max(self.first, round(span.start * RATE)), self.last)
        return replace(self, first=first, last=max(first, min(self.last, round(span.end * RATE))))


@dataclass(frozen=True, slots=True)
class Recording:
    """A media file, decoded."""

    audio: Audio
    """All channels mixed."""
    channels: tuple[Audio, ...] = ()
    """Each channel alone, where they were asked for and differ."""
    warnings: tuple[str, ...] = ()
    source: str = ""
    """A digest of the file, where a decoder was needed: two versions of one may not give the same samples."""
