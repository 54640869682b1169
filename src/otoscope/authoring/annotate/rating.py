"""Rating a clip for information and coherence without a model."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from otoscope.authoring.annotate.annotation import Rating, Segment
from otoscope.core.language import HAN
from otoscope.core.span import covered, crop
from otoscope.core.transcript import without_tags

_WORD = re.compile(rf"[{HAN}]{{1,2}}|[^\W{HAN}]+")
_WORDS_A_MINUTE = (10, 25, 45, 70)
_CLEAR_SHARE = (0.3, 0.5, 0.7, 0.9)
_SENTENCE = 3
"""Words. A shorter turn is a fragment."""


def rate(segments: Sequence[Segment], seconds: float) -> Rating:
    """Information is different words a minute; coherence is the share of speech in clear, whole turns."""
    spoken = [segment for segment in segments if segment.spoken]
    # Counted by the minute, or a long clip would lose for repeating its common words.
    different = {(int(segment.span.start // 60), word) for segment in spoken for word in _words(segment)}
    clear = sum(
        segment.span.duration - covered(crop((o.span for o in spoken if o.speaker != segment.speaker), segment.span))
        for segment in spoken
        if len(_words(segment)) >= _SENTENCE and not segment.cut
    )
    speech = sum(segment.span.duration for segment in spoken)
    return Rating(
        1 + bisect_right(_WORDS_A_MINUTE, len(different) / (seconds / 60)),
        1 + bisect_right(_CLEAR_SHARE, clear / speech if speech else 0),
        "rules",
    )


def _words(segment: Segment) -> list[str]:
    """Two Chinese characters count as a word."""
    return _WORD.findall(without_tags(segment.text).casefold())
