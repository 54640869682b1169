"""Plain text, with or without `Name:` before each line."""

import re

from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import Reading, Single, span_between

LABELLED = re.compile(r"\s*\[?([^\W\d][\w.' -]{0,24}?)\]?\s?(?:：|:(?!\d))\s*(.*)", re.S)
_CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?"
_STAMPED = re.compile(rf"\s*\[({_CLOCK}|[\d.]+s)(?: ?(?:-+>|[-–]) ?({_CLOCK}|[\d.]+s))?\]\s*(.*)")


def read_plain(text: str) -> Single:
    """Where each line begins `[0:12]`, those are times. Where each of several begins `Name:`, those are speakers."""
    turns = [Turn(line) for line in text.splitlines() if line.strip()]
    if len(stamped := [match for turn in turns if (match := _STAMPED.fullmatch(turn.text))]) == len(turns):
        turns = [Turn(match[3], span=span_between(match[1], match[2] or match[1])) for match in stamped]
    labelled = [match for turn in turns if (match := LABELLED.fullmatch(turn.text))]
    if len(labelled) == len(turns) > 1:
        return Single(
            Reading([Turn(match[2], match[1], turn.span) for match, turn in zip(labelled, turns, strict=True)])
        )
    names = [match[1] for match in labelled]
    warnings: tuple[str, ...] = ()
    if len(names) > len(turns) / 2 and len(set(names)) < len(names):
        warnings = (f"has lines without a speaker, so '{names[0]}:' and its like count as words; label every line",)
    return Single(Reading(turns, warnings=warnings))
