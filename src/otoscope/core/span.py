"""The one interval type: evidence, turns, clips and windows are all spans."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """A stretch of a recording, in seconds from its start.

    >>> Span(1, 4).overlap(Span(3, 9))
    1
    >>> str(Span(5, 75.5))
    '00:05-01:16'
    """

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Span") -> float:
        """The seconds that both spans cover."""
        return max(0, min(self.end, other.end) - max(self.start, other.start))

    def shift(self, seconds: float) -> "Span":
        return Span(self.start + seconds, self.end + seconds)

    def __str__(self) -> str:
        return f"{_clock(self.start)}-{_clock(self.end)}"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes:02d}:{rest:02d}"
