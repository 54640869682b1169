"""What SubRip and WebVTT share: timed blocks of text, in which speakers are named by convention.

Subtitle libraries drop voice tags and pass over a cue whose times are broken, and either would be a silent misread.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import at, lines_of, span_between
from otoscope.suites.transcripts.plain import LABELLED

_TIME = r"(?:\d{1,3}:)?\d{1,2}:\d\d?(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"({_TIME})\s*-->\s*({_TIME})(?:\s.*)?")
_BROKEN_TIMING = re.compile(r"\d+:\d\d:\d\d[.,]|\d+:\d\d\S*\s*[-–—]+>")
_STYLE = re.compile(r"</?(?:[biuc]|font|lang|ruby|span)(?:[. ][^<>]{0,200})?>|\{\\[^{}]{0,200}\}|<[\d:.]{5,14}>", re.I)
_SURELY_A_NAME = re.compile(r"\s*(\[[^\]]+\]|(?i:speaker|spk|说话人)[ _]?\w{1,3}|[A-Z][A-Z.' -]+\d*)\s?[:：]")


@dataclass(frozen=True)
class Cue:
    span: Span
    lines: list[str]


def read_cues(text: str, *, aside: str | None = None) -> Iterator[Cue]:
    """`aside` matches the first line of a block that is no cue."""
    lines = [(number, line.strip()) for number, line in lines_of(text)]
    cue, ignoring = None, False
    for (number, line), (_, before), (_, after) in zip(lines, [(0, ""), *lines], [*lines[1:], (0, "")], strict=False):
        if timing := _TIMING.fullmatch(line):
            if cue:
                yield cue
            with at(f"line {number}"):
                cue, ignoring = Cue(span_between(timing[1], timing[2]), []), False
        elif not line:
            ignoring = False
        elif ignoring or (aside and not before and re.match(aside, line)):
            ignoring = True
        elif "-->" in after and (line.isdecimal() or (not before and aside)):
            continue  # The next cue's number or name.
        elif "-->" in line or _BROKEN_TIMING.match(line) or cue is None or (line.isdecimal() and not before):
            raise ValueError(f"line {number}: expected a cue's times, as in 00:01:02.500 --> 00:01:04.000; mend it")
        else:
            cue.lines.append(line)
    if cue:
        yield cue


def without_styles(text: str) -> str:
    return _STYLE.sub("", re.sub(r"<br ?/?>|\\[Nnh]", " ", text))


def split_speakers(lines: Iterable[str], span: Span, speaker: str | None = None) -> list[Turn]:
    """A cue's lines run on, except where a dash or a name shows that another person speaks."""
    groups: list[list[str]] = []
    for line in filter(None, map(str.strip, lines)):
        dashless = re.sub(r"^(?:[-–](?!\d)|>>)\s*", "", line)
        if not groups or dashless != line or _SURELY_A_NAME.match(line):
            groups.append([])
        groups[-1].append(dashless)
    return [Turn(" ".join(group), speaker, span) for group in groups]


def with_names(turns: Sequence[Turn]) -> list[Turn]:
    """`Name:` is a speaker where it cannot be words, or where most cues begin in that way."""
    matches = [None if turn.speaker else LABELLED.fullmatch(turn.text) for turn in turns]
    uses = Counter(match[1] for match in matches if match)
    usual = uses.total() > max(1, len(turns) / 2)
    return [
        replace(turn, speaker=match[1], text=match[2]) if match and (usual or _SURELY_A_NAME.match(turn.text)) else turn
        for turn, match in zip(turns, matches, strict=True)
    ]
