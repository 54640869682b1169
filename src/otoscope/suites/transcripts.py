"""Transcripts: plain text, a list of turns, or a SegLST or text file."""

import re
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from otoscope.core.errors import BadFile
from otoscope.core.span import Span
from otoscope.core.transcript import Transcript, Turn
from otoscope.storage.files import from_json
from otoscope.suites.cells import Seconds, Text, complaints, unpack
from otoscope.suites.paths import resolve
from otoscope.suites.text import read_text

# A path must never be shown to a model as if it were the words, so formats that are not read are listed too.
_FILE_NAME = re.compile(r".*\.(jsonl?|seglst|txt|srt|vtt|textgrid|eaf|stm|ctm|rttm|[ct]sv|gz|docx?|xml|lab|trs)", re.I)
_LABELLED = re.compile(r"\s*([^\W\d][\w.' -]{0,24}?)\s*(?:：|:(?!\d))\s*(.*)")


class _Turn(BaseModel):
    text: Text | None = Field(validation_alias=AliasChoices("text", "words"))
    speaker: Text | None = None
    start: Seconds | None = Field(None, validation_alias=AliasChoices("start", "start_time"))
    end: Seconds | None = Field(None, validation_alias=AliasChoices("end", "end_time"))
    session_id: Text | None = None


_TURNS = TypeAdapter(list[_Turn])


class TranscriptReader:
    """Reads each file once, however many items name it. Faults are raised as `ValueError`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[Path, Transcript | dict[str | None, Transcript]] = {}

    def read(self, value: Any, recording: Path | None) -> Transcript:
        value = unpack(value)
        if isinstance(value, list):
            return _session(_sessions(value), recording)
        if isinstance(value, dict) or re.match(r"\s*\[\s*\{", str(value)):
            raise ValueError("must be text, a file name, or a valid list of {start, end, speaker, text}")
        if not _FILE_NAME.fullmatch(text := str(value).strip()):
            return _from_text(text)
        path = resolve(self._folder, text)
        try:
            if path not in self._files:
                self._files[path] = _read_file(path)
            content = self._files[path]
            return content if isinstance(content, Transcript) else _session(content, recording)
        except BadFile as error:
            raise ValueError(str(error)) from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None


def _read_file(path: Path) -> Transcript | dict[str | None, Transcript]:
    if path.suffix.lower() not in (".json", ".seglst", ".txt"):
        raise ValueError(f"{path.suffix} transcripts are not read; use SegLST (.json) or plain text (.txt)")
    text = read_text(path)
    if path.suffix.lower() == ".txt":
        return _from_text(text)
    try:
        turns = from_json(text)
    except ValueError as error:
        raise ValueError(f"is not valid JSON ({error})") from None
    if not isinstance(turns, list):
        raise ValueError("is not SegLST, which is a list of {speaker, start_time, end_time, words}")
    return _sessions(turns)


def _sessions(values: list[Any]) -> dict[str | None, Transcript]:
    try:
        parsed = _TURNS.validate_python(values)
    except ValidationError as error:
        raise ValueError(complaints(error)[0]) from None
    sessions: dict[str | None, list[Turn]] = {}
    for number, turn in enumerate(parsed, 1):
        span = None if turn.start is None else Span(turn.start, turn.start if turn.end is None else turn.end)
        if span and span.duration < 0:
            raise ValueError(f"entry {number} ends before it starts; mend its times")
        sessions.setdefault(turn.session_id, []).append(Turn(turn.text or "", turn.speaker or None, span))
    return {session: Transcript(tuple(turns)) for session, turns in sessions.items()}


def _session(sessions: dict[str | None, Transcript], recording: Path | None) -> Transcript:
    if len(sessions) <= 1:
        return next(iter(sessions.values()), Transcript(()))
    if recording and recording.stem in sessions:
        return sessions[recording.stem]
    raise ValueError(f"holds {len(sessions)} sessions, and no session_id is the recording's name; split it")


def _from_text(text: str) -> Transcript:
    """Where there are several lines and each begins `Name:`, the names are speakers, not words."""
    lines = [line for line in text.splitlines() if line.strip()]
    labelled = [match for line in lines if (match := _LABELLED.fullmatch(line))]
    if len(labelled) == len(lines) > 1:
        return Transcript(tuple(Turn(match[2], match[1]) for match in labelled))
    return Transcript(tuple(Turn(line) for line in lines))
