"""One question about one recording."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from otoscope.core.calls import with_calls
from otoscope.core.request import MessageRole, Tool, ToolCall
from otoscope.core.span import Span
from otoscope.core.target import Choice, Target, Transcription, rotate
from otoscope.core.transcript import Transcript, without_tags


@dataclass(frozen=True, slots=True)
class Clip:
    """A cut of the recording that is sent as a voice sample."""

    label: str
    span: Span


@dataclass(frozen=True, slots=True)
class Evidence:
    audio: tuple[Span, ...] = ()
    video: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Key:
    """An answer and its options as a benchmark's authors wrote them. The answer may be none of the options."""

    answer: str
    options: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class CorrectionsLink:
    """The file in which people correct a transcript."""

    path: Path
    revision: int = 0
    """How many steps it had when the question was written."""


@dataclass(frozen=True, slots=True)
class EarlierTurn:
    """A turn of a dialogue, before the one that is scored."""

    role: MessageRole
    text: str | None = None
    """What was written or returned; of a spoken turn, its transcript."""
    audio: Path | None = None
    excerpt: Span | None = None
    recognised: str | None = None
    """A recogniser's transcript of a spoken turn, where the suite gives one."""
    tool_calls: tuple[ToolCall, ...] = ()
    call_id: str | None = None
    """The call whose result a tool's turn holds."""

    @property
    def said(self) -> str:
        return with_calls(self.text, self.tool_calls)


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """A row of a suite, resolved."""

    id: str
    question: str
    target: Target
    audio: Path | None = None
    video: Path | None = None
    excerpt: Span | None = None
    """The stretch of those files that is used; its end may be infinite. The item's other times count from its start."""
    history: tuple[EarlierTurn, ...] = ()
    """In a dialogue, what came before the item's own recording, which is the user's last turn."""
    system: str | None = None
    """A dialogue's own system prompt."""
    tools: tuple[Tool, ...] = ()
    transcript: Transcript | None = None
    asr_transcript: Transcript | None = None
    corrections: CorrectionsLink | None = None
    """Only in a row as it is written. For a run they have been applied to `transcript`."""
    cluster: str = ""
    independent: bool = field(default=False, compare=False)
    """Its row gives its id as its cluster. That is also the default without a recording, but then says nothing."""
    pair: str | None = None
    text_sufficient: bool = True
    clips: tuple[Clip, ...] = ()
    clips_only: bool = False
    evidence: Evidence = Evidence()
    language: str = "en"
    condition: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    dimension_weight: float | None = None
    published: Key | None = None
    """What an official rule that compares texts reads in place of the target's."""

    @property
    def recording(self) -> Path | None:
        """The file that holds the sound."""
        return self.audio or self.video

    @property
    def title(self) -> str:
        """The question; or where that is only spoken, its words."""
        return self.question or (self.transcript and self.transcript.words[:300]) or self.id

    @property
    def spoken_turns(self) -> tuple[EarlierTurn, ...]:
        """Those of the history that are sound."""
        return tuple(turn for turn in self.history if turn.audio)

    @property
    def user_speech(self) -> tuple[tuple[int, str], ...]:
        """Each spoken turn of a dialogue, the item's own last: its number among the user's turns, and its words."""
        turns = [turn for turn in self.history if turn.role is MessageRole.USER]
        earlier = [(number, without_tags(turn.text or "")) for number, turn in enumerate(turns, 1) if turn.audio]
        return (*earlier, (self.depth, self.transcript.words if self.transcript else ""))

    @property
    def depth(self) -> int:
        """How many turns the user has had, the item's own included."""
        return 1 + sum(turn.role is MessageRole.USER for turn in self.history)

    @property
    def answer(self) -> str:
        wants_transcript = isinstance(self.target, Transcription)
        return self.transcript.words if wants_transcript and self.transcript else self.target.answer

    @property
    def options(self) -> tuple[str, ...]:
        """Those that are shown with the question. To tell kinds of answer apart, ask for the type of `target`."""
        return self.target.options if isinstance(self.target, Choice) else ()

    @property
    def choice(self) -> Choice:
        """The target, for code that only multiple-choice items reach."""
        assert isinstance(self.target, Choice)
        return self.target

    def rotated(self, steps: int) -> "Item":
        """See `Choice.rotated`."""
        key = self.published and replace(self.published, options=rotate(self.published.options, steps))
        return replace(self, target=self.choice.rotated(steps), published=key)

    def stretched(self, factor: float) -> "Item":
        """As it is for a recording that lasts `factor` times as long."""
        audio, video = (
            tuple(span.scale(factor) for span in spans) for spans in (self.evidence.audio, self.evidence.video)
        )
        clips = tuple(replace(clip, span=clip.span.scale(factor)) for clip in self.clips)
        return replace(self, evidence=Evidence(audio, video), clips=clips)
