"""Plain text, with or without `Name:` before each line."""

import re

from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import Reading, Single

LABELLED = re.compile(r"\s*\[?([^\W\d][\w.' -]{0,24}?)\]?\s?(?:：|:(?!\d))\s*(.*)", re.S)


def read_plain(text: str) -> Single:
    """Where there are several lines and each begins `Name:`, the names are speakers, not words."""
    lines = [line for line in text.splitlines() if line.strip()]
    labelled = [match for line in lines if (match := LABELLED.fullmatch(line))]
    if len(labelled) == len(lines) > 1:
        return Single(Reading([Turn(match[2], match[1]) for match in labelled]))
    names = [match[1] for match in labelled]
    warnings: tuple[str, ...] = ()
    if len(names) > len(lines) / 2 and len(set(names)) < len(names):
        warnings = (f"has lines without a speaker, so '{names[0]}:' and its like count as words; label every line",)
    return Single(Reading([Turn(line) for line in lines], warnings=warnings))
