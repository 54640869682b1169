"""A dialogue's earlier turns as a row gives them, and back. Faults are raised as `ValueError`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, PlainValidator, ValidationError

from otoscope.core.calls import as_json
from otoscope.core.item import EarlierTurn, Item
from otoscope.core.request import MessageRole, ToolCall
from otoscope.core.span import Span
from otoscope.suites.cells import Seconds, as_text, complaints, is_blank, keyword
from otoscope.suites.excerpts import cut_transcript, excerpt_fields, excerpt_of, require_times
from otoscope.suites.fields import File
from otoscope.suites.paths import Folder, real
from otoscope.suites.tools import as_calls, calls_row, json_value
from otoscope.suites.transcripts import TranscriptReader

_EXAMPLE = '[{"role": "user", "audio": "turn1.wav", "transcript": "..."}, {"role": "assistant", "text": "..."}]'
_SYSTEM = "system"
_CALL_KEYS = ("calls", "tool_calls", "call", "tool_call", "function_call")
_RESULT_KEYS = ("result", "output", "tool_result")
_TEXT_KEYS = ("text", "content", *_RESULT_KEYS)
_ROLES: dict[str, str] = {
    **{role: role for role in (*MessageRole, _SYSTEM)},
    **{"human": "user", "caller": "user", "customer": "user", "用户": "user", "developer": _SYSTEM},
    **{"model": "assistant", "agent": "assistant", "助手": "assistant"},
    **dict.fromkeys(_CALL_KEYS, "assistant"),
    **dict.fromkeys(("function", *_RESULT_KEYS), "tool"),
}


def _as_role(value: Any) -> str:
    if keyword(value) not in _ROLES:
        raise ValueError(f"'{str(value)[:40]}' is not known; write user, assistant, tool or system")
    return _ROLES[keyword(value)]


def _named(*names: str) -> Any:
    return Field(None, validation_alias=AliasChoices(*names))


class _TurnFields(BaseModel, extra="allow"):
    role: Annotated[str, BeforeValidator(_as_role)]
    text: Any = _named(*_TEXT_KEYS)
    audio: File | None = _named("audio", "audio_path")
    audio_start: Seconds | None = None
    audio_end: Seconds | None = None
    transcript: Any = None
    asr_transcript: Any = None
    calls: Annotated[tuple[ToolCall, ...] | None, PlainValidator(as_calls)] = _named(*_CALL_KEYS)
    call_id: Annotated[str | None, BeforeValidator(as_text)] = _named("call_id", "tool_call_id")
    name: Annotated[str | None, BeforeValidator(as_text)] = None
    """Of the tool whose result this is."""


@dataclass(frozen=True)
class History:
    turns: tuple[EarlierTurn, ...] = ()
    system: str | None = None


@dataclass(frozen=True)
class HistoryReader:
    folder: Folder
    transcripts: TranscriptReader
    warn: Callable[[str], None]

    def read(self, value: Any) -> History:
        if value is None:
            return History()
        try:
            entries = json_value(value, _EXAMPLE)
        except ValueError as error:
            raise ValueError(f"history {error}") from None
        turns, system, calls = [], [], _OpenCalls()
        for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
            try:
                fields = self._fields(entry)
                if fields.role == _SYSTEM:
                    system.append(_words(fields.text))
                else:
                    turns.append(calls.matched(self._turn(fields), fields.name))
            except ValueError as error:
                raise ValueError(f"history, turn {number}: {error}") from None
        try:
            calls.require_answered()
        except ValueError as error:
            raise ValueError(f"history: {error}") from None
        return History(tuple(turns), "\n\n".join(system) or None)

    def _fields(self, entry: Any) -> _TurnFields:
        if not isinstance(entry, dict):
            raise ValueError(f"must be an object with a role, as in {_EXAMPLE}")
        stated = {keyword(name): value for name, value in entry.items() if value is not None}
        given = {name: value for name, value in stated.items() if not is_blank(value)}
        if "name" in given and "arguments" in entry:
            given["calls"] = [{name: given.pop(name) for name in ("name", "arguments", "id") if name in given}]
        # A call and a result show their role by their key.
        if implied := next((key for key in (*_CALL_KEYS, *_RESULT_KEYS) if key in stated | given), None):
            given.setdefault("role", implied)
        # A search that finds nothing returns an empty list or text.
        if _ROLES.get(keyword(given.get("role"))) == MessageRole.TOOL and given.keys().isdisjoint(_TEXT_KEYS):
            given |= {name: stated[name] for name in _TEXT_KEYS if name in stated}
        try:
            fields = _TurnFields.model_validate(given)
        except ValidationError as error:
            raise ValueError(complaints(error)[0]) from None
        for name in (fields.model_extra or {}).keys() - {"id", "type"}:
            if name in ("start", "end", "start_time", "end_time", "offset", "duration") and fields.audio:
                raise ValueError(f"'{name}' is not read; give the time interval as audio_start and audio_end")
            self.warn(f"'{name}' in a turn of history is not used")
        return fields

    def _turn(self, fields: _TurnFields) -> EarlierTurn:
        role = MessageRole(fields.role)
        if fields.calls and role is not MessageRole.ASSISTANT:
            raise ValueError("only the assistant makes calls; set its role to assistant")
        if role is MessageRole.TOOL:
            if fields.text is None:
                raise ValueError("has no result; add what the tool returned as text")
            result = fields.text if isinstance(fields.text, str) else as_json(fields.text)
            return EarlierTurn(role, result, call_id=fields.call_id)
        named = self.folder.locate(fields.audio) if fields.audio else None
        excerpt = excerpt_of(fields.audio_start, fields.audio_end)
        said = self._transcript(fields.transcript, named, excerpt)
        said = _words(fields.text) if said is None and fields.text is not None else said
        if named and role is MessageRole.USER:
            recognised = self._transcript(fields.asr_transcript, named, excerpt, recognised=True)
            return EarlierTurn(role, said, real(named), excerpt, recognised)
        if excerpt and not named:
            raise ValueError("has audio_start or audio_end but no audio; add the file")
        if not (said or fields.calls):
            raise ValueError("is empty; add its text" + (", or its audio" if role is MessageRole.USER else ""))
        return EarlierTurn(role, said, tool_calls=fields.calls or ())

    def _transcript(self, value: Any, named: Path | None, excerpt: Span | None, recognised: bool = False) -> str | None:
        if value is None:
            return None
        try:
            transcript = self.transcripts.read(value, named, recognised=recognised).transcript
        except ValueError as error:
            raise ValueError(f"transcript {error}") from None
        if excerpt:
            require_times(transcript, value, named)
            transcript = cut_transcript(transcript, excerpt, self.warn)
        return transcript.words


def _words(value: Any) -> str:
    """A text, or the text parts of a chat message."""
    if isinstance(value, list) and all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in value):
        value = "\n".join(part["text"] for part in value)
    if not isinstance(text := as_text(value), str):
        raise ValueError("its text must be words; name a recording with the field audio")
    return text


class _OpenCalls:
    """Gives each call an id, and each result its call's. Services refuse a history in which they do not pair up."""

    def __init__(self) -> None:
        self._waiting: list[ToolCall] = []
        self._ids = (f"call{number:05d}" for number in count(1))  # Mistral's templates take nine letters and digits.

    def matched(self, turn: EarlierTurn, tool: str | None) -> EarlierTurn:
        if turn.role is not MessageRole.TOOL:
            self.require_answered()
            self._waiting = [replace(call, id=call.id or next(self._ids)) for call in turn.tool_calls]
            return replace(turn, tool_calls=tuple(self._waiting))
        by_id = [call for call in self._waiting if call.id == turn.call_id]
        fitting = by_id or [call for call in self._waiting if tool in (None, call.name)]
        if not fitting:
            raise ValueError("is a result that follows no call of its tool; put the assistant's call before it")
        self._waiting.remove(fitting[0])
        return replace(turn, call_id=fitting[0].id)

    def require_answered(self) -> None:
        if self._waiting:
            result = '{"role": "tool", "text": "..."}'
            raise ValueError(f"the call of {self._waiting[0].name} has no result; add {result} right after it")


def history_row(item: Item, spelt: Callable[[Path], str]) -> list[dict[str, Any]]:
    """`spelt` gives a file's name in the suite."""
    return [*[{"role": _SYSTEM, "text": item.system}] * bool(item.system), *_turn_rows(item.history, spelt)]


def _turn_rows(turns: Sequence[EarlierTurn], spelt: Callable[[Path], str]) -> Iterator[dict[str, Any]]:
    def spoken(text: str | None) -> object:
        """As turns, so that words such as "a.txt" or "Note: ..." are not read as a file or a speaker."""
        return None if text is None else [{"words": text or "[silence]"}]

    for turn in turns:
        row: dict[str, Any] = {"role": str(turn.role)}
        if turn.audio:
            row |= {"audio": spelt(turn.audio), **excerpt_fields(turn.excerpt)}
            row |= {"transcript": spoken(turn.text), "asr_transcript": spoken(turn.recognised)}
        else:
            row |= {"text": turn.text, "calls": calls_row(turn.tool_calls), "call_id": turn.call_id}
        yield {name: value for name, value in row.items() if value not in (None, [])}
