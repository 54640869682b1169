"""MSU-Bench's annotations as transcripts."""

from typing import Any

from otoscope.core.span import Span
from otoscope.core.transcript import Transcript, Turn
from otoscope.suites.cells import as_seconds
from otoscope.suites.importers.record import as_record, text_of


def read_annotation(content: object) -> Transcript:
    """Words, speakers and times only: the names, ages and emotions beside them would give answers away."""
    segments = as_record(content).get("audio_segments")
    if not isinstance(segments, list) or not segments:
        raise ValueError("audio_segments is missing or empty")
    turns = []
    for number, segment in enumerate(segments, 1):
        try:
            turns.append(_turn(as_record(segment)))
        except ValueError as error:
            raise ValueError(f"audio_segments entry {number}: {error}") from None
    transcript = Transcript(tuple(turns))
    if len(transcript.words) > 20 and all(turn.span and turn.span.end < 1 for turn in turns):
        raise ValueError("start_time and end_time are not milliseconds, or all is said within a second")
    return transcript


def _turn(segment: dict[str, Any]) -> Turn:
    if not isinstance(text := segment.get("text"), str):
        raise ValueError("text is missing")
    span = Span(_seconds(segment, "start_time"), _seconds(segment, "end_time"))
    if span.duration < 0:
        raise ValueError("end_time is before start_time")
    return Turn(text.strip(), text_of(segment, "speaker_id"), span)


def _seconds(segment: dict[str, Any], field: str) -> float:
    time = text_of(segment, field)
    if not time.replace(".", "", 1).isdecimal():
        raise ValueError(f"{field} '{time}' is not a number of milliseconds")
    return as_seconds(time) / 1000
