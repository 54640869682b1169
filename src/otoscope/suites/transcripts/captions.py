"""SubRip and WebVTT: timed blocks of text, in which speakers are named by convention.

Subtitle libraries drop voice tags and pass over a cue whose times are broken, and either would be a silent misread.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from otoscope.core.span import Span
from otoscope.suites.cells import as_seconds
from otoscope.suites.transcripts.contents import Reading, Single, at, lines_of
from otoscope.suites.transcripts.names import Cue, with_speakers
from otoscope.suites.transcripts.repeats import said_once
from otoscope.suites.transcripts.times import with_ends

_TIME = r"(?:\d{1,3}:)?\d{1,2}:\d\d?(?:[.,]\d{1,7})?"
_TIMING = re.compile(rf"({_TIME})\s*-->\s*({_TIME})(?:\s.*)?")
_BROKEN_TIMING = re.compile(r"\d+:\d\d:\d\d[.,]|\d+:\d\d\S*\s*[-–—]+>")
_WEBVTT_ASIDE = r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)"
_WEBEX_CUE_NAME = re.compile(r'\d+ "([^"<>]+)" \(\d+\)')
_UNSPOKEN = re.compile(r"<rt>[^<]*(?:</rt>)?|</v>")
_NEW_SPEAKER = re.compile(r"(?=<v[ .])|(?<=\s)(?=>> |&gt;&gt; )")


def read_srt(text: str) -> Single:
    return _reading(said_once(list(_cues(text))))


def read_webvtt(text: str) -> Single:
    cues = said_once(list(_cues(text, aside=_WEBVTT_ASIDE)))
    return _reading([replace(cue, lines=[html.unescape(line) for line in cue.lines]) for cue in cues])


def _reading(cues: Sequence[Cue]) -> Single:
    named, places = with_speakers(cues, dashes=True)
    turns, warnings = with_ends(named.turns, places)
    return Single(Reading(turns, warnings=(*named.warnings, *warnings)))


def _cues(text: str, *, aside: str | None = None) -> Iterator[Cue]:
    """`aside` matches the first line of a block that is no cue."""
    lines = [(number, line.strip()) for number, line in lines_of(text)]
    cue, ignoring = None, False
    said: list[str] = []
    for (number, line), (_, before), (_, after) in zip(lines, [(0, ""), *lines], [*lines[1:], (0, "")], strict=False):
        if timing := _TIMING.fullmatch(line):
            if cue:
                yield cue
            said = [f"<v {name[1]}>"] if (name := _WEBEX_CUE_NAME.fullmatch(before)) else []
            with at(place := f"line {number}"):
                cue, ignoring = Cue(Span(as_seconds(timing[1]), as_seconds(timing[2])), said, place), False
        elif not line:
            ignoring = False
        elif ignoring or (aside and not before and re.match(aside, line)):
            ignoring = True
        elif "-->" in after and (line.isdecimal() or (not before and aside)):
            continue  # The next cue's number or name.
        elif "-->" in line or _BROKEN_TIMING.match(line) or cue is None or (line.isdecimal() and not before):
            raise ValueError(f"line {number}: expected a cue's times, as in 00:01:02.500 --> 00:01:04.000; fix it")
        else:
            for part in re.split(r"<br ?/?>|\\[Nn]", _UNSPOKEN.sub("", line).replace("\\h", " ")):
                said += _NEW_SPEAKER.split(part)
    if cue:
        yield cue
