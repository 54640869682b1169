"""Words into turns, and speaker labels onto words."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from otoscope.core.span import Span, covered, crop
from otoscope.core.transcript import Turn, without_tags
from otoscope.suites.transcripts.contents import Reading, in_order

_PAUSE = 1.0
"""Seconds of silence past which a speaker's next word begins a new turn."""
_NEAR = 0.5
"""Seconds by which a word may miss a label: recognisers and diarisers put their edges differently."""
_INSTANT = 0.001


def as_turns(words: Sequence[Turn]) -> list[Turn]:
    """A turn also ends where another speaker comes in between two of its words."""
    runs: list[tuple[str | None, list[str], list[float]]] = []
    open_runs: dict[str | None, int] = {}
    for word in in_order(words):
        assert word.span
        open_runs = {
            speaker: run
            for speaker, run in open_runs.items()
            if word.span.start - runs[run][2][1] <= (_PAUSE if speaker == word.speaker else -_INSTANT)
        }
        if open_runs.setdefault(word.speaker, len(runs)) == len(runs):
            runs.append((word.speaker, [], [word.span.start, word.span.end]))
        _, texts, edges = runs[open_runs[word.speaker]]
        texts.append(word.text)
        edges[1] = max(edges[1], word.span.end)
    return [Turn(" ".join(texts), speaker, Span(*edges)) for speaker, texts, edges in runs]


def labelled(reading: Reading, labels: Sequence[Turn]) -> Reading:
    """Each word, or each turn where words have no times, goes to whoever speaks for most of it."""
    pieces = [piece for piece in in_order(reading.words or reading.turns) if without_tags(piece.text)]
    spans = sorted((label.span, label.speaker or "") for label in labels if label.span)
    starts, ends = [span.start for span, _ in spans], list(accumulate((span.end for span, _ in spans), max))
    found: list[Turn] = []
    shared = 0
    for piece in pieces:
        if piece.span is None:
            raise ValueError("has speaker labels beside words without times; give a timed transcript")
        inner = Span(piece.span.start, max(piece.span.end, piece.span.start + _INSTANT))
        wider = Span(inner.start - _NEAR, inner.end + _NEAR)
        near: dict[str, list[Span]] = {}
        for span, speaker in spans[bisect_left(ends, wider.start) : bisect_right(starts, wider.end)]:
            near.setdefault(speaker, []).append(span)
        last = found[-1].speaker if found else None
        claims = {
            name: (round(covered(crop(own, inner)), 6), name == last, covered(crop(own, wider)))
            for name, own in near.items()
        }
        chosen = max(claims, key=claims.__getitem__, default=None)
        if chosen and not reading.words:
            anyone = covered(crop((span for own in near.values() for span in own), inner))
            shared += anyone - claims[chosen][0] > max(_NEAR, anyone / 5)
        found.append(replace(piece, speaker=chosen))
    missed = sum(piece.speaker is None for piece in found)
    if missed > len(found) / 2:
        raise ValueError("has speaker labels that cover less than half of its words; are both about this recording?")
    unit, warnings = "words" if reading.words else "turns", []
    if missed:
        warnings.append(f"has no speaker label for {missed} of its {len(found)} {unit}, which are left without one")
    if shared:
        warnings.append(f"has a change of speaker within {shared} of its turns; give word times to have them split")
    return Reading(as_turns(found) if reading.words else found, warnings=tuple(warnings))
