"""What NIST's STM, CTM and RTTM share: a line of fields for each stretch of a recording."""

from collections.abc import Iterator

from otoscope.suites.transcripts.contents import lines_of


def records(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each line that is no comment: its place and its fields."""
    for number, line in lines_of(text):
        if (fields := line.split()) and not fields[0].startswith((";", "#")):
            yield f"line {number}", fields
