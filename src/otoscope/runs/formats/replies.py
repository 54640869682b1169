"""A request's key, and a reply as journals and the cache hold it."""

from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Self

from pydantic import Field

from otoscope.core.audio import Audio
from otoscope.core.request import EventTimes, Finish, Message, Part, Reply, Request, Role, ToolCall, Usage
from otoscope.models.base import Identity
from otoscope.runs.formats.items import StoredTurn
from otoscope.storage.files import digest_of


def request_key(identity: Identity, request: Request) -> str:
    """Equal exactly when the same model is sent the same thing, whether as listener, reader or judge."""
    if request.voice and is_line_to_speak(request):
        instructions = [request.system] if request.system else []
        return digest_of(["speech", 1, identity, request.voice.revision, request.text, *instructions])
    if request.is_dialogue or request.tools or request.voice:
        sent = {
            "messages": list(map(_message, request.messages)),
            "tools": [[tool.name, tool.description, tool.parameters] for tool in request.tools],
            "voice": request.voice and request.voice.revision,
        }
        return digest_of([identity, sent, request_settings(request)])
    return digest_of([identity, list(map(_part, request.parts)), request_settings(request)])


def is_line_to_speak(request: Request) -> bool:
    """This format keys such a request by its voice, text and any instructions, and caches only its samples."""
    return request.role is Role.SYNTHESISER and not (request.is_dialogue or request.tools)


def request_settings(request: Request) -> dict[str, object]:
    return {
        "system": request.system,
        "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "repeat": request.repeat,
        "timed": request.timed,
    } | ({} if request.seed is None else {"seed": request.seed})


def _message(message: Message) -> object:
    calls = [[call.name, call.arguments, call.id] for call in message.tool_calls]
    return [message.role, list(map(_part, message.parts)), calls, message.call_id]


def _part(part: Part) -> object:
    return part if isinstance(part, str) else {"audio" if isinstance(part, Audio) else "video": part.key}


@dataclass(frozen=True, slots=True)
class StoredUsage:
    input_tokens: int | None = None
    output_tokens: int | None = None
    audio_tokens: int | None = None
    thinking_tokens: int | None = None

    @classmethod
    def of(cls, usage: Usage) -> Self:
        return cls(usage.input_tokens, usage.output_tokens, usage.audio_tokens, usage.thinking_tokens)

    def load(self) -> Usage:
        return Usage(self.input_tokens, self.output_tokens, self.audio_tokens, self.thinking_tokens)


NO_USAGE = StoredUsage()


@dataclass(frozen=True, slots=True)
class _StoredToolCall:
    name: str
    arguments: str
    id: str | None = None


@dataclass(frozen=True, slots=True)
class _StoredEventTimes:
    first_text: float | None = None
    first_audio: float | None = None


_WRITTEN_IF_SET = ("tool_calls", "audio", "events", "value", "busy")
_BASE64 = r"^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredReply:
    text: str
    finish: Finish = Finish.STOP
    thinking: str = ""
    turns: tuple[StoredTurn, ...] = ()
    usage: StoredUsage = NO_USAGE
    latency: float | None = None
    transport: str | None = None
    served_by: str | None = None
    warning: str | None = None
    tool_calls: tuple[_StoredToolCall, ...] | None = None
    audio: Annotated[str, Field(pattern=_BASE64)] | None = None
    events: _StoredEventTimes | None = None
    value: float | None = None
    busy: float | None = None

    @classmethod
    def of(cls, reply: Reply) -> Self:
        return cls(
            text=reply.text,
            finish=reply.finish,
            thinking=reply.thinking,
            turns=tuple(map(StoredTurn.of, reply.turns)),
            usage=StoredUsage.of(reply.usage),
            latency=reply.latency,
            transport=reply.transport,
            served_by=reply.served_by,
            warning=reply.warning,
            tool_calls=tuple(_StoredToolCall(call.name, call.arguments, call.id) for call in reply.tool_calls) or None,
            audio=b64encode(reply.audio).decode() or None,
            events=_StoredEventTimes(reply.events.first_text, reply.events.first_audio) if reply.events else None,
            value=reply.value,
            busy=reply.busy,
        )

    def load(self) -> Reply:
        return Reply(
            self.text,
            self.finish,
            thinking=self.thinking,
            turns=tuple(turn.load() for turn in self.turns),
            usage=self.usage.load(),
            latency=self.latency,
            transport=self.transport,
            served_by=self.served_by,
            warning=self.warning,
            tool_calls=tuple(ToolCall(call.name, call.arguments, call.id) for call in self.tool_calls or ()),
            audio=b64decode(self.audio or ""),
            events=EventTimes(self.events.first_text, self.events.first_audio) if self.events else None,
            value=self.value,
            busy=self.busy,
        )

    def as_json(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if value is not None or name not in _WRITTEN_IF_SET}


def dump_reply(request: Request, reply: Reply) -> StoredReply:
    """This format holds a BERTScore as text."""
    if request.role is Role.BERTSCORE:
        reply = replace(reply, text=f"{reply.value:.6f}" if reply.value else "0", value=None)
    return StoredReply.of(reply)


def load_reply(request: Request, stored: StoredReply) -> Reply:
    reply = stored.load()
    return replace(reply, text="", value=float(reply.text)) if request.role is Role.BERTSCORE else reply
