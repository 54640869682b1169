"""What a model is sent, what it returns, and the one call between them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Protocol

from otoscope.core.audio import Audio
from otoscope.core.transcript import Turn
from otoscope.core.video import Video

Part = str | Audio | Video


class Role(StrEnum):
    """Which of a run's models a request is for. One model may fill several roles."""

    LISTENER = "listener"
    """Answers from sound."""
    READER = "reader"
    """Answers from text."""
    CASCADE_RECOGNISER = "cascade_recogniser"
    """Transcribes for a cascade's reader, which has no listener."""
    RECOGNISER = "recogniser"
    """Transcribes for the `asr` conditions."""
    DIARIZER = "diarizer"
    """Says who speaks when."""
    JUDGE = "judge"
    """Says whether a reply means the same as the answer."""
    GRADER = "grader"
    """Settles a reply that the rules are unsure of."""
    BERTSCORE = "bertscore"
    """Gives that figure for a reply and an answer, which are its two parts."""
    SYNTHESISER = "synthesiser"
    """Speaks the lines of a script."""


class MessageRole(StrEnum):
    """Who wrote a message."""

    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


@dataclass(frozen=True, slots=True)
class Tool:
    """A function that the model may call."""

    name: str
    description: str = ""
    parameters: str = "{}"
    """A JSON Schema, as JSON."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call of a function, as a model made it."""

    name: str
    arguments: str = "{}"
    """JSON as the model wrote it, which may be malformed."""
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Message:
    """One turn of a request: the user's, the assistant's or a tool's."""

    role: MessageRole
    parts: tuple[Part, ...]
    tool_calls: tuple[ToolCall, ...] = ()
    """Those that an assistant made."""
    call_id: str | None = None
    """The call whose result a tool's message holds."""


def one_message(*parts: Part) -> tuple[Message]:
    """The messages of a request in which only the user speaks, once."""
    return (Message(MessageRole.USER, parts),)


@dataclass(frozen=True, slots=True)
class PinnedVoice:
    name: str
    revision: str
    """Differs between voices, and changes whenever this one may sound different."""


@dataclass(frozen=True, slots=True)
class Capabilities:
    """What a model accepts. `None` means that it declares no limit."""

    modalities: frozenset[str] = frozenset({"text", "audio"})
    """Of `text`, `audio` and `video`. One with both of the last two takes a video with its sound."""
    max_audio_seconds: float | None = None
    """Of one clip."""
    max_request_seconds: float | None = None
    """Of all the clips of a request together."""
    max_clips: int | None = None
    max_frames: int | None = None
    """Of one video. More are thinned out evenly."""
    max_video_seconds: float | None = None
    needs_audio: bool = False
    """It refuses a request that holds only text."""
    thinks: bool = False
    """It spends output tokens on reasoning before it answers."""
    gives_times: bool = False
    """It is a recogniser that can answer a `timed` request."""
    takes_dialogue: bool = False
    """It reads `Request.messages`, with their roles. Any other model is only ever sent one user message."""
    takes_tools: bool = False
    """It reads `Request.tools`. Any other model is never sent one."""
    text_first: bool = False
    """It needs the question before the sound."""
    takes_temperature: bool = True
    """Any other model samples as its server sees fit."""
    takes_seed: bool = False
    """It reads `Request.seed`. Any other model is never sent one."""


@dataclass(frozen=True, slots=True)
class Request:
    """What a model is asked: messages of text, audio and video, and the settings for its reply."""

    role: Role
    messages: tuple[Message, ...]
    system: str | None = None
    max_tokens: int = 64
    temperature: float = 0.0
    repeat: int = 0
    timed: bool = False
    """Asks a recogniser for `Reply.turns`."""
    voice: PinnedVoice | None = None
    """The voice in which to speak `Reply.audio`. A synthesiser needs one."""
    tools: tuple[Tool, ...] = ()
    seed: int | None = None
    """For sampling, below 2**31. Each repeat of each request has its own."""
    affinity: str = field(default="", compare=False, repr=False)
    """A hash of the recording that it is about, which keeps it with one replica. It is no part of the cache key."""

    @property
    def is_dialogue(self) -> bool:
        """Whether it holds anything but one user message."""
        if len(self.messages) != 1:
            return True
        only = self.messages[0]
        return only.role != MessageRole.USER or bool(only.tool_calls) or only.call_id is not None

    @property
    def parts(self) -> tuple[Part, ...]:
        """Of every message, in order. A recogniser gets one part, the sound."""
        return tuple(part for message in self.messages for part in message.parts)

    @property
    def audio(self) -> tuple[Audio, ...]:
        """Every clip, a video's sound track included."""
        sounds = (part.sound if isinstance(part, Video) else part for part in self.parts)
        return tuple(sound for sound in sounds if isinstance(sound, Audio))

    @property
    def video(self) -> Video | None:
        """A request holds one at most."""
        return next((part for part in self.parts if isinstance(part, Video)), None)

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in self.parts if isinstance(part, str))

    def map_parts(self, change: Callable[[Part], Part]) -> "Request":
        messages = (replace(message, parts=tuple(map(change, message.parts))) for message in self.messages)
        return replace(self, messages=tuple(messages))

    def describe(self) -> str:
        """The prompt as a person would read it, with a marker where media were sent."""
        lines = [f"<system> {self.system}"] if self.system else []
        lines += [f"<tool {tool.name}> {tool.parameters}" for tool in self.tools]
        for message in self.messages:
            lines += [f"<{message.role}>"] if self.is_dialogue else []
            lines += [part if isinstance(part, str) else _marker(part) for part in message.parts]
            lines += [f"<call {call.name}> {call.arguments}" for call in message.tool_calls]
        return "\n\n".join(lines)


def _marker(part: Audio | Video) -> str:
    if isinstance(part, Audio):
        return f"<audio {part.span}>"
    sound = "with" if part.sound else "without"
    return f"<video {part.span}, {len(part.frames)} frames at {part.fps:.2g} a second, {sound} sound>"


class Finish(StrEnum):
    """Why the model stopped."""

    STOP = "stop"
    LENGTH = "length"
    REFUSAL = "refusal"
    BLOCKED = "content_filter"


FINISH_REASONS = {
    reason: finish
    for finish, reasons in {
        Finish.STOP: "stop end_turn stop_sequence eos eos_token end completed complete finished done success ok "
        "tool_calls function_call none null nan",
        Finish.LENGTH: "length max_tokens max_output_tokens max_new_tokens max_length model_length truncated",
        Finish.BLOCKED: "blocked content_filter safety prohibited_content recitation blocklist spii",
        Finish.REFUSAL: "refusal",
    }.items()
    for reason in reasons.split()
}
"""What servers and other harnesses call each."""
FAILURE_REASONS = ("error", "abort", "failed", "timeout", "cancelled")


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens as the model counted them; `None` where it did not say."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    """Thinking included."""
    audio_tokens: int | None = None
    """The part of the input that was sound."""
    thinking_tokens: int | None = None

    def __add__(self, other: "Usage") -> "Usage":
        def both(left: int | None, right: int | None) -> int | None:
            return right if left is None else left + (right or 0)

        return Usage(
            both(self.input_tokens, other.input_tokens),
            both(self.output_tokens, other.output_tokens),
            both(self.audio_tokens, other.audio_tokens),
            both(self.thinking_tokens, other.thinking_tokens),
        )


@dataclass(frozen=True, slots=True)
class EventTimes:
    """Seconds from the end of the user's input, for a model that streams its reply."""

    first_text: float | None = None
    first_audio: float | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model answered. A function that is a model may return one in place of a string."""

    text: str = ""
    finish: Finish = Finish.STOP
    thinking: str = ""
    """Reasoning that the server returned apart from the text."""
    turns: tuple[Turn, ...] = ()
    """A recogniser's words or phrases with times, counted from the start of what it was sent."""
    usage: Usage = Usage()
    latency: float | None = None
    """Seconds that the successful call took."""
    transport: str | None = None
    """How the sound travelled where it was not inline WAV: `flac` or `upload`."""
    served_by: str | None = None
    """The model version that the server named."""
    warning: str | None = None
    """A reason to doubt the reply, which the report counts."""
    tool_calls: tuple[ToolCall, ...] = ()
    audio: bytes = field(default=b"", repr=False)
    """What the model spoke: mono float32 samples at 16 kHz, as `tobytes` gives them."""
    events: EventTimes | None = None
    value: float | None = None
    """From a model that measures, as BERTScore's does."""
    busy: float | None = field(default=None, compare=False)
    """This call's share of the seconds for which the model worked, without loading. See `models/busy.py`."""

    @property
    def is_empty(self) -> bool:
        """It holds nothing and gives no reason, as from a server in trouble, so asking again may give more."""
        held = self.text.strip() or self.turns or self.tool_calls or self.audio or self.value is not None
        return self.finish is Finish.STOP and not held


class Ask(Protocol):
    async def __call__(self, request: Request) -> Reply:
        """Return the model's reply, or raise `CallFailed`."""
