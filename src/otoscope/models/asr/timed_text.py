"""Putting a recogniser's times on its transcript.

Servers list words without their spaces and signs, so that `$3.50` may come as `3` and `50`. The times are
taken from the list and the text from the transcript, which the turns then spell exactly.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from otoscope.core.language import HAN
from otoscope.core.transcript import Turn

_UNSPACED = re.compile(f"[{HAN}\u3040-\u30ff\u0e00-\u0eff]")
"""Chinese, Japanese, Thai and Lao."""


def spaced(text: str) -> str:
    """`text` as it would follow other words of its language."""
    text = text.strip()
    return text if not text or _UNSPACED.match(text) else f" {text}"


def timed_turns(text: str, pieces: Sequence[Turn]) -> tuple[Turn, ...]:
    """`text` cut where each piece begins, with that piece's span. Empty if the pieces do not spell the text.

    >>> [turn.text for turn in timed_turns("It is $3.50.", [Turn(word) for word in ("It", "is", "3", "50")])]
    [' It', ' is', ' $3.', '50.']
    """
    text, pieces = spaced(text), [piece for piece in pieces if _letters(piece.text)]
    if not pieces or _letters(text).lower() != "".join(_letters(piece.text) for piece in pieces).lower():
        return ()
    places = [place for place, char in enumerate(text) if char.isalnum()]
    *counts, total = accumulate(len(_letters(piece.text)) for piece in pieces)
    if total != len(places):
        return ()
    cuts = [0]
    for count in counts:
        space = text.rfind(" ", places[count - 1], places[count])
        cuts.append(places[count] if space < 0 else space)
    ends = [*cuts[1:], len(text)]
    return tuple(replace(piece, text=text[start:end]) for piece, start, end in zip(pieces, cuts, ends, strict=True))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
