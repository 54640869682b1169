"""Praat's TextGrid, in its long and short forms.

Both are the same run of numbers and strings, and the long form's labels are only comments. Reading it as Praat does,
by the counts that it states, is what shows that a file is cut short.
"""

import re

from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.tiers import Tier, Tiers

_TOKEN = re.compile(r'"((?:[^"]++|"")*+)"|![^\n]*|\[[^\]\n]{0,20}\]|(?<![^\s=])([-+]?[\d.][^\s"]*)')


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text = text
        self.rest = (match for match in _TOKEN.finditer(text) if match.lastindex)

    def string(self) -> str:
        return self._next(1, "a text in quotes")[1].replace('""', '"')

    def number(self) -> float:
        match = self._next(2, "a number")
        if not re.fullmatch(r"[-+]?(\d{1,9}\.?\d*|\.\d+)([eE][-+]?\d\d?)?", match[2]):
            raise self.fault(match, "a number")
        return float(match[2])

    def fault(self, match: re.Match[str], wanted: str) -> ValueError:
        line = self._text.count("\n", 0, match.start()) + 1
        return ValueError(f"line {line}: expected {wanted}, not {match[0][:30]}; save it again from Praat")

    def _next(self, group: int, wanted: str) -> re.Match[str]:
        if (match := next(self.rest, None)) is None:
            raise ValueError("is cut short; copy it again")
        if match.lastindex != group:
            raise self.fault(match, wanted)
        return match


def read_textgrid(text: str) -> Tiers:
    if not re.match(r'[^"]{0,200}"ooTextFile( short)?"[^"]{0,200}"TextGrid"', text):
        raise ValueError("is not a TextGrid in text form; in Praat, choose Save as text file")
    tokens = _Tokens(text)
    tokens.string(), tokens.string(), tokens.number(), tokens.number()
    tiers = [] if "<absent>" in text[:300] else [_tier(tokens) for _ in range(int(tokens.number()))]
    if extra := next(tokens.rest, None):
        raise tokens.fault(extra, "the end of the file")
    return Tiers(tiers)


def _tier(tokens: _Tokens) -> Tier:
    points, name, _, _ = tokens.string() != "IntervalTier", tokens.string(), tokens.number(), tokens.number()
    turns = []
    for number in range(1, int(tokens.number()) + 1):
        start = tokens.number()
        end, text = start if points else tokens.number(), " ".join(tokens.string().split())
        if end < start:
            raise ValueError(f"interval {number} of tier '{name}' ends before it starts; fix its times")
        if text:
            turns.append(Turn(text, span=Span(max(0.0, start), max(0.0, end))))
    return Tier(name, turns, coded=points)
