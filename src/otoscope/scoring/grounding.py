"""How well the intervals that a reply cites match the reference's."""

from collections.abc import Sequence
from math import fsum

from otoscope.core.item import Evidence
from otoscope.core.score import Grounding
from otoscope.core.span import Span, crop, support


def ground(reference: Evidence, cited: Evidence, *, correct: bool, bad: int = 0) -> Grounding:
    """The figures over the modalities that `reference` has.

    >>> ground(Evidence(audio=(Span(0, 10),)), Evidence(audio=(Span(0, 8),)), correct=True).bg
    0.8
    """
    pairs = [pair for pair in ((reference.audio, cited.audio), (reference.video, cited.video)) if pair[0]]
    if not (correct and pairs):
        return Grounding(cited=cited, bad_intervals=bad)
    ious = [iou(*pair) for pair in pairs]
    return Grounding(
        cg=sum(hit_rate(*pair) for pair in pairs) / len(pairs),
        bg=min(ious),
        iou=sum(ious) / len(pairs),
        cited=cited,
        bad_intervals=bad,
    )


def hit_rate(reference: Sequence[Span], cited: Sequence[Span]) -> float:
    """The share of reference intervals, unmerged, that a cited one overlaps. Touching is no overlap."""
    return sum(any(span.overlap(other) for other in cited) for span in reference) / len(reference)


def iou(reference: Sequence[Span], cited: Sequence[Span]) -> float:
    """The time that both cover, as a share of the time that either does."""
    merged = support(cited)
    both = fsum(part.duration for span in support(reference) for part in crop(merged, span))
    either = fsum(span.duration for span in support([*reference, *merged]))
    return both / either if either else 0.0
