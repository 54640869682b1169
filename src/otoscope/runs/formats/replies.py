"""A request's key, and a reply as journals and the cache hold it."""

from dataclasses import dataclass
from typing import Self

from otoscope.core.audio import Audio
from otoscope.core.request import Finish, Part, Reply, Request, Usage
from otoscope.models.base import Identity
from otoscope.runs.formats.items import StoredTurn
from otoscope.storage.files import digest_of


def request_key(identity: Identity, request: Request) -> str:
    """Equal exactly when the same model is sent the same thing, in whichever role."""
    return digest_of([identity, list(map(_part, request.parts)), request_settings(request)])


def request_settings(request: Request) -> dict[str, object]:
    return {
        "system": request.system,
        "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "repeat": request.repeat,
        "timed": request.timed,
    }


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
        )
