"""SegLST, and any other list of turns."""

from collections.abc import Sequence
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from otoscope.core.transcript import Turn
from otoscope.suites.cells import Seconds, Text, complaints, is_blank
from otoscope.suites.tables.rows import field_name
from otoscope.suites.transcripts.contents import Corpus, Reading, at, span_between, span_lasting


class _Turn(BaseModel):
    text: Text | None = Field(validation_alias=AliasChoices("text", "words", "transcript"))
    speaker: Text | None = Field(None, validation_alias=AliasChoices("speaker", "speaker_id", "spk"))
    start: Seconds | None = Field(None, validation_alias=AliasChoices("start", "start_time", "begin"))
    end: Seconds | None = Field(None, validation_alias=AliasChoices("end", "end_time"))
    duration: Seconds | None = None
    session_id: Text | None = Field(
        None, validation_alias=AliasChoices("session_id", "recording_id", "audio_filepath", "audio", "file")
    )


def read_turn(entry: Any) -> tuple[str, Turn]:
    """With its session's name, which may be empty."""
    if not isinstance(entry, dict):
        raise ValueError("is not an object; write {start, end, speaker, text}")
    try:
        turn = _Turn.model_validate({field_name(str(k)): None if is_blank(v) else v for k, v in entry.items()})
    except ValidationError as error:
        raise ValueError(complaints(error)[0]) from None
    if turn.start is None and turn.end is not None:
        raise ValueError("has an end but no start; add it")
    if turn.start is None:
        span = None
    elif turn.end is None:
        span = span_lasting(turn.start, turn.duration or 0)
    else:
        span = span_between(turn.start, turn.end)
    return turn.session_id or "", Turn(turn.text or "", turn.speaker or None, span)


def read_seglst(entries: Sequence[Any], places: Sequence[str] | None = None) -> Corpus:
    sessions: dict[str, list[Turn]] = {}
    for number, entry in enumerate(entries):
        with at(places[number] if places else f"entry {number + 1}"):
            session, turn = read_turn(entry)
            if sessions and ("" in sessions) != (not session):
                raise ValueError("names its session unlike the entries before it; give each a session_id, or none")
        sessions.setdefault(session, []).append(turn)
    return Corpus({name: Reading(turns) for name, turns in sessions.items()}, arbitrary_names=True)
