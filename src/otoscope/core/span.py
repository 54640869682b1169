"""The one interval type: evidence, turns, clips and windows are all spans."""

from collections.abc import Iterable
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

    def distance(self, other: "Span") -> float:
        """The seconds between the spans; less than 0 by what they overlap."""
        return max(self.start, other.start) - min(self.end, other.end)

    def shift(self, seconds: float) -> "Span":
        return Span(self.start + seconds, self.end + seconds)

    def scale(self, factor: float) -> "Span":
        return Span(self.start * factor, self.end * factor)

    def __str__(self) -> str:
        # A model that copied a short turn's "00:13-00:13" would cite nothing.
        end = max(round(self.end), round(self.start) + (self.duration > 0))
        return f"{_clock(self.start)}-{_clock(end)}"


def support(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The time that any of `spans` covers, as separate spans in order.

    >>> support([Span(5, 6), Span(0, 2), Span(1, 3)])
    (Span(start=0, end=3), Span(start=5, end=6))
    """
    merged: list[Span] = []
    for span in sorted(span for span in spans if span.duration > 0):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return tuple(merged)


def crop(spans: Iterable[Span], within: Span) -> tuple[Span, ...]:
    """The part of each span that lies in `within`."""
    inside = (span for span in spans if span.overlap(within))
    return tuple(Span(max(span.start, within.start), min(span.end, within.end)) for span in inside)


def gaps(spans: Iterable[Span], within: Span) -> tuple[Span, ...]:
    """The time in `within` that none of `spans` covers."""
    edges = [
        within.start,
        *(edge for span in support(crop(spans, within)) for edge in (span.start, span.end)),
        within.end,
    ]
    return tuple(Span(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if end > start)


def covered(spans: Iterable[Span]) -> float:
    """The seconds that any of `spans` covers."""
    return sum(span.duration for span in support(spans))


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes:02d}:{rest:02d}"
