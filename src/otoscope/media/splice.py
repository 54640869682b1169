"""A recording's own stretches in another order, with silence between them."""

from collections.abc import Iterator, Sequence

import numpy as np

from otoscope.core.audio import RATE, Audio
from otoscope.core.span import Span
from otoscope.media.wav import Samples, read_blocks

Piece = Span | float
"""A stretch of the recording, or seconds of silence."""

_BLOCK = 30 * RATE


def splice(audio: Audio, pieces: Sequence[Piece]) -> Iterator[Samples]:
    for piece in pieces:
        if isinstance(piece, Span):
            yield from read_blocks(audio.cut(piece), _BLOCK)
        else:
            length = round(piece * RATE)
            yield from (np.zeros(min(_BLOCK, length - at), np.float32) for at in range(0, length, _BLOCK))
