"""WebVTT subtitles, with their voice tags."""

import html
import re

from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import Reading, Single
from otoscope.suites.transcripts.cues import read_cues, split_speakers, with_names, without_styles

_VOICE = re.compile(r"<v(?:\.[^\s<>]{0,200})?\s([^<>]{0,200})>|</v>")
_RUBY_TEXT = re.compile(r"<rt>[^<]*(?:</rt>)?")


def read_webvtt(text: str) -> Single:
    # YouTube's automatic captions roll up: each cue begins with the line that the one before it ended on.
    rolling = bool(re.search(r"<[\d:.]{9,14}><c>", text))
    turns: list[Turn] = []
    last = None
    for cue in read_cues(text, aside=r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)"):
        lines = cue.lines[1:] if rolling and cue.lines[:1] == [last] else cue.lines
        last = without_styles(cue.lines[-1]) if cue.lines else None
        pieces = [None, *_VOICE.split(_RUBY_TEXT.sub("", "\n".join(lines)))]
        for voice, said in zip(pieces[::2], pieces[1::2], strict=True):
            speaker = html.unescape(voice or "").strip() or None
            turns += split_speakers(html.unescape(without_styles(said or "")).split("\n"), cue.span, speaker)
    return Single(Reading(with_names(turns)))
