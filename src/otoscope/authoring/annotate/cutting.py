"""Cutting a long recording at its pauses into clips of one to two, and two to five, minutes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from otoscope.authoring.annotate.annotation import Segment
from otoscope.core.span import Span, gaps

LENGTHS = {"short": (60, 120), "long": (120, 300)}

_AMPLE = 1.0
"""Seconds. Any pause this long will do."""


def clip_spans(seconds: float, busy: Sequence[Sequence[Span]], kind: str) -> list[Span]:
    """Consecutive spans that hold the whole recording, which is one span if it is not too long.

    A cut falls in a pause of the first of `busy` that has one within reach: between turns, else between words.
    """
    shortest, longest = LENGTHS[kind]
    cuts = [0.0]
    while seconds - cuts[-1] > longest:
        # What is left must make a clip too.
        reach = Span(cuts[-1] + shortest, min(cuts[-1] + longest, seconds - shortest))
        pauses = next((found for spans in busy if (found := gaps(spans, reach))), (Span(reach.end, reach.end),))
        pause = max(pauses, key=lambda pause: (min(pause.duration, _AMPLE), pause.start))
        middle = (pause.start + pause.end) / 2
        # A video is shown at whole seconds, so a cut on one keeps its pictures in step with the sound.
        whole = pause.start + _AMPLE / 4 <= round(middle) <= pause.end - _AMPLE / 4
        cuts.append(float(round(middle)) if whole else max(reach.start, math.floor(middle * 1000) / 1000))
    return [Span(start, end) for start, end in pairwise([*cuts, seconds])]


def within(segments: Sequence[Segment], span: Span) -> tuple[Segment, ...]:
    """In the clip's own time. A turn that reaches out of it is marked as cut."""
    return tuple(
        replace(
            segment,
            span=Span(max(segment.span.start, span.start), min(segment.span.end, span.end)).shift(-span.start),
            cut=segment.cut or segment.span.start < span.start or segment.span.end > span.end + _AMPLE / 4,
        )
        for segment in segments
        if segment.span.overlap(span) or span.start <= segment.span.start < span.end
    )
