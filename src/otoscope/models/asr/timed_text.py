"""Putting a recogniser's times on its transcript.

Servers list words without their spaces and signs, so that `$3.50` may come as `3` and `50`. The times are
taken from the list and the text from the transcript, which the turns then spell exactly.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from rapidfuzz.distance import LCSseq

from otoscope.core.language import HAN
from otoscope.core.span import Span
from otoscope.core.transcript import Turn

_UNSPACED = re.compile(f"[{HAN}\u3040-\u30ff\u0e00-\u0eff]")
"""Chinese, Japanese, Thai and Lao."""
_WORD = re.compile(rf"(?=\w){_UNSPACED.pattern}|(?:(?!{_UNSPACED.pattern})[^\W_])+")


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


def aligned_turns(text: str, timed: Sequence[Turn], seconds: float) -> tuple[Turn, ...]:
    """All of `text`, with the times of another transcript of the same `seconds` of sound, whose words may differ.

    Words that lie between two of its turns, or after the last, get the time between those.
    """
    words = _WORD.findall(text)
    theirs = [(word.casefold(), at) for at, turn in enumerate(timed) for word in _WORD.findall(turn.text)]
    matched: dict[int, list[int]] = {}
    for block in LCSseq.opcodes([word.casefold() for word in words], [word for word, _ in theirs]):
        if block.tag == "equal":
            for step in range(block.src_end - block.src_start):
                matched.setdefault(theirs[block.dest_start + step][1], []).append(block.src_start + step)
    pieces: list[Turn] = []
    position, clock = 0, 0.0
    for at, places in matched.items():
        span = timed[at].span or Span(clock, clock)
        pieces.append(Turn("".join(words[position : places[0]]), span=Span(min(clock, span.start), span.start)))
        pieces.append(Turn("".join(words[places[0] : places[-1] + 1]), span=span))
        position, clock = places[-1] + 1, span.end
    pieces.append(Turn("".join(words[position:]), span=Span(clock, max(clock, seconds))))
    return timed_turns(text, pieces) if matched else ()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
