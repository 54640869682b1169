"""Plain text, with or without `Name:` before each line."""

import re

from otoscope.core.transcript import Turn, without_tags
from otoscope.suites.transcripts.contents import Reading, Single, span_between

LABELLED = re.compile(r"\s*\[?([^\W\d][\w.' -]{0,24}?)(?: \([^()]{1,30}\))?\]?\s?(?:：|:(?!\d))\s*(.*)", re.S)
_BRACKETED = re.compile(
    r"\s*\[(?!(?i:noise|music|laugh|applause|silence|inaudible))([A-Z\u4e00-\u9fff][\w.' -]{0,24})\]\s*(.+)", re.S
)
_CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?"
_MARKED = re.compile(rf"^\W*(?:{_CLOCK}|\d+\.\d+\t)|^.{{1,40}}[ (]{_CLOCK}\)?:?\s*$")
_STAMPED = re.compile(rf"\s*\[({_CLOCK}|[\d.]+s)(?: ?(?:-+>|[-–]) ?({_CLOCK}|[\d.]+s))?\]\s*(.*)")


def read_plain(text: str) -> Single:
    """Where each line begins `[0:12]`, those are times. Where most of several begin `Name:`, those are speakers."""
    turns = [Turn(line) for line in text.splitlines() if line.strip()]
    if len(stamped := [match for turn in turns if (match := _STAMPED.fullmatch(turn.text))]) == len(turns):
        turns = [Turn(match[3], span=span_between(match[1], match[2] or match[1])) for match in stamped]
    # A line that is only [noise] or <unk> is nobody's.
    spoken = [turn for turn in turns if without_tags(turn.text)]
    for pattern in (LABELLED, _BRACKETED):
        matches = [pattern.fullmatch(turn.text) for turn in spoken]
        names = [match[1] for match in matches if match]
        mostly = len(names) > len(spoken) / 2 and len(set(names)) < len(names) and matches[0]
        if len(names) == len(spoken) > 1 or mostly:
            return Single(_by_speaker(spoken, matches))
    marked = sum(bool(_MARKED.search(turn.text) or LABELLED.fullmatch(turn.text)) for turn in spoken)
    doubt = (
        "seems to hold times or names in a layout that is not read, so they count as words; write [0:12] Name: words"
    )
    return Single(Reading(turns, warnings=(doubt,) if marked > 1 and 4 * marked >= len(spoken) else ()))


def _by_speaker(lines: list[Turn], labels: list[re.Match[str] | None]) -> Reading:
    turns: list[Turn] = []
    for line, label in zip(lines, labels, strict=True):
        turns.append(Turn(label[2], label[1], line.span) if label else Turn(line.text, turns[-1].speaker, line.span))
    doubt = "has lines without a speaker, which count as the last one's; label every line if they are not"
    return Reading(turns, warnings=() if all(labels) else (doubt,))
