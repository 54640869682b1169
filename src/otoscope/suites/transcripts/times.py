"""Times that a file leaves open: a turn's end, and the unit."""

import math
from collections.abc import Sequence
from dataclasses import replace

from otoscope.core.span import Span
from otoscope.core.transcript import Turn

NO_END = math.inf
"""The end of a span whose file gives only its start, until `with_ends` has seen it."""

_USUAL_SPEECH = 15
"""Bytes of UTF-8 a second, which is about right for English and for Chinese."""
_FASTEST_SPEECH = 100
"""Characters a second. Seconds that are taken for milliseconds give thousands."""
_SLIP = 5.0
"""Seconds by which a recogniser may put an end before its start."""


def with_ends(turns: Sequence[Turn], places: Sequence[str]) -> tuple[list[Turn], tuple[str, ...]]:
    """A turn with no usable end lasts until the next begins, or as long as its words take. With the warnings."""
    ended, reversed_at, following, later = [], [], None, None
    for turn, place in zip(reversed(turns), reversed(places), strict=True):
        if span := turn.span:
            # Turns that begin together end together.
            later = later if following == span.start else following if (following or 0) > span.start else None
            following = span.start
            if span.duration < 0:
                if later is None and -span.duration > _SLIP:
                    raise ValueError(f"{place}: ends before it starts; fix its times")
                reversed_at.append(place)
            if span.duration < 0 or span.end == NO_END:
                end = later or round(span.start + len(turn.text.encode()) / _USUAL_SPEECH, 1)
                turn = replace(turn, span=Span(span.start, max(span.start, end)))
        ended.append(turn)
    return ended[::-1], tuple(
        f"{place}: ends before it starts, so only its start is used; fix its end" for place in reversed_at[-1:]
    )


def are_whole(turns: Sequence[Turn]) -> bool:
    return all(edge == NO_END or edge == int(edge) for t in turns if t.span for edge in (t.span.start, t.span.end))


def could_be_milliseconds(turns: Sequence[Turn]) -> bool:
    """Whether the times are whole numbers, and a person could say the words in that many milliseconds."""
    spans = [turn.span for turn in turns if turn.span]
    lasting = sum(span.duration for span in spans)
    if lasting == NO_END:
        lasting, turns = spans[-1].start - spans[0].start, turns[:-1]
    return are_whole(turns) and sum(len(turn.text) for turn in turns) < _FASTEST_SPEECH * lasting / 1000


def from_milliseconds(turn: Turn) -> Turn:
    return replace(turn, span=turn.span and Span(turn.span.start / 1000, turn.span.end / 1000))
