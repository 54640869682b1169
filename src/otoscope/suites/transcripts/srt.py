"""SubRip subtitles."""

from otoscope.suites.transcripts.contents import Reading, Single
from otoscope.suites.transcripts.cues import read_cues, split_speakers, with_names, without_styles


def read_srt(text: str) -> Single:
    turns = [turn for cue in read_cues(text) for turn in split_speakers(map(without_styles, cue.lines), cue.span)]
    return Single(Reading(with_names(turns)))
