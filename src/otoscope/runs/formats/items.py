"""An item as run folders and sealed suites hold it, and the digest of a suite."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

from otoscope.core.item import Clip, EarlierTurn, Evidence, Item, Key
from otoscope.core.language import language_code
from otoscope.core.request import MessageRole, Tool, ToolCall
from otoscope.core.span import Span
from otoscope.core.target import Choice, Decoy, Target, TextTarget, Withheld, text_target
from otoscope.core.transcript import Origin, Transcript, Turn
from otoscope.core.video import Media
from otoscope.storage.files import digest_of
from otoscope.suites.excerpts import excerpt_fields, excerpt_of
from otoscope.suites.targets import RowContext, form_of, target_row


@dataclass(frozen=True, slots=True)
class _StoredSpan:
    start: float
    end: float

    @classmethod
    def of(cls, span: Span) -> Self:
        return cls(span.start, span.end)

    def load(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True, slots=True)
class StoredTurn:
    text: str
    speaker: str | None = None
    span: _StoredSpan | None = None

    @classmethod
    def of(cls, turn: Turn) -> Self:
        return cls(turn.text, turn.speaker, _StoredSpan.of(turn.span) if turn.span else None)

    def load(self) -> Turn:
        return Turn(self.text, self.speaker, self.span.load() if self.span else None)


@dataclass(frozen=True)
class _StoredTranscript:
    turns: tuple[StoredTurn, ...]

    @staticmethod
    def of(transcript: Transcript) -> "_StoredTranscript":
        return _stored_transcript(transcript, id(transcript))

    @cached_property
    def plain(self) -> dict[str, Any]:
        return {"turns": _plain(self.turns)}

    def load(self, origin: Origin = Origin.GIVEN) -> Transcript:
        return Transcript(tuple(turn.load() for turn in self.turns), origin)


@lru_cache(maxsize=64)
def _stored_transcript(transcript: Transcript, identity: int) -> _StoredTranscript:
    """Once for all the items that share it. An equal one may be written otherwise, with 1.0 for 1."""
    return _StoredTranscript(tuple(map(StoredTurn.of, transcript.turns)))


@dataclass(frozen=True, slots=True)
class _StoredDecoy:
    text: str
    kind: str = "decoy"


@dataclass(frozen=True, slots=True)
class _StoredClip:
    label: str
    span: _StoredSpan


@dataclass(frozen=True, slots=True)
class _StoredEvidence:
    audio: tuple[_StoredSpan, ...] = ()
    video: tuple[_StoredSpan, ...] = ()


@dataclass(frozen=True, slots=True)
class _StoredKey:
    answer: str
    options: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _StoredTool:
    name: str
    description: str
    parameters: str


@dataclass(frozen=True, slots=True)
class _StoredEarlierTurn:
    role: MessageRole
    text: str | None = None
    audio: Path | None = None
    audio_start: float | None = None
    audio_end: float | None = None
    recognised: str | None = None
    calls: tuple[tuple[str, str, str | None], ...] = ()
    """The name, arguments and id of each."""
    call_id: str | None = None

    @classmethod
    def of(cls, turn: EarlierTurn) -> Self:
        start, end = map(excerpt_fields(turn.excerpt).get, ("audio_start", "audio_end"))
        calls = tuple((call.name, call.arguments, call.id) for call in turn.tool_calls)
        return cls(turn.role, turn.text, turn.audio, start, end, turn.recognised, calls, turn.call_id)

    def load(self) -> EarlierTurn:
        excerpt, calls = excerpt_of(self.audio_start, self.audio_end), tuple(ToolCall(*call) for call in self.calls)
        return EarlierTurn(self.role, self.text, self.audio, excerpt, self.recognised, calls, self.call_id)


_NO_EVIDENCE = _StoredEvidence()


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredItem:
    id: str
    question: str
    answer: str
    audio: Path | None = None
    video: Path | None = None
    aliases: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    option_kinds: tuple[str, ...] = ()
    decoys: tuple[_StoredDecoy, ...] = ()
    transcript: _StoredTranscript | None = None
    transcript_origin: Origin = Origin.GIVEN
    asr_transcript: _StoredTranscript | None = None
    cluster: str = ""
    pair: str | None = None
    text_sufficient: bool = True
    clips: tuple[_StoredClip, ...] = ()
    clips_only: bool = False
    evidence: _StoredEvidence = _NO_EVIDENCE
    language: str = "en"
    condition: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    dimension_weight: float | None = None
    published: _StoredKey | None = None
    target: dict[str, Any] | None = None
    """A kind other than a choice or a short answer that is known, as the fields of its row in a suite."""
    audio_start: float | None = None
    audio_end: float | None = None
    independent: bool = False
    tools: tuple[_StoredTool, ...] = ()
    history: tuple[_StoredEarlierTurn, ...] = ()
    system: str | None = None

    @classmethod
    def of(cls, item: Item) -> Self:
        target, evidence, excerpt = item.target, item.evidence, excerpt_fields(item.excerpt)
        text = target if isinstance(target, TextTarget) and not isinstance(target, Withheld) else None
        return cls(
            id=item.id,
            question=item.question,
            answer=target.answer,
            aliases=text.aliases if text else (),
            decoys=tuple(_StoredDecoy(decoy.text, decoy.kind) for decoy in text.decoys) if text else (),
            target=None if text else target_row(target),
            audio=item.audio,
            video=item.video,
            audio_start=excerpt.get("audio_start"),
            audio_end=excerpt.get("audio_end"),
            options=item.options,
            option_kinds=target.option_kinds if isinstance(target, Choice) else (),
            transcript=_StoredTranscript.of(item.transcript) if item.transcript else None,
            transcript_origin=item.transcript.origin if item.transcript else Origin.GIVEN,
            asr_transcript=_StoredTranscript.of(item.asr_transcript) if item.asr_transcript else None,
            cluster=item.cluster,
            independent=item.independent,
            history=tuple(map(_StoredEarlierTurn.of, item.history)),
            system=item.system,
            tools=tuple(_StoredTool(tool.name, tool.description, tool.parameters) for tool in item.tools),
            pair=item.pair,
            text_sufficient=item.text_sufficient,
            clips=tuple(_StoredClip(clip.label, _StoredSpan.of(clip.span)) for clip in item.clips),
            clips_only=item.clips_only,
            evidence=_StoredEvidence(
                tuple(map(_StoredSpan.of, evidence.audio)), tuple(map(_StoredSpan.of, evidence.video))
            ),
            language=item.language,
            condition=item.condition,
            tags=item.tags,
            dimension_weight=item.dimension_weight,
            published=_StoredKey(item.published.answer, item.published.options) if item.published else None,
        )

    def load(self) -> Item:
        evidence = self.evidence
        return Item(
            id=self.id,
            question=self.question,
            target=self._target(),
            audio=self.audio,
            video=self.video,
            excerpt=excerpt_of(self.audio_start, self.audio_end),
            transcript=self.transcript.load(self.transcript_origin) if self.transcript else None,
            asr_transcript=self.asr_transcript.load() if self.asr_transcript else None,
            cluster=self.cluster,
            independent=self.independent,
            history=tuple(turn.load() for turn in self.history),
            system=self.system,
            tools=tuple(Tool(tool.name, tool.description, tool.parameters) for tool in self.tools),
            pair=self.pair,
            text_sufficient=self.text_sufficient,
            clips=tuple(Clip(clip.label, clip.span.load()) for clip in self.clips),
            clips_only=self.clips_only,
            evidence=Evidence(
                tuple(map(_StoredSpan.load, evidence.audio)), tuple(map(_StoredSpan.load, evidence.video))
            ),
            language=language_code(self.language) or self.language,
            condition=self.condition,
            tags=self.tags,
            dimension_weight=self.dimension_weight,
            published=Key(self.published.answer, self.published.options) if self.published else None,
        )

    def _target(self) -> Target:
        if self.target is not None:
            # Its warnings were given when the suite was read.
            return (
                form_of(self.target).model_validate(self.target).target(RowContext(lambda message, warning=False: None))
            )
        decoys = tuple(Decoy(decoy.text, decoy.kind) for decoy in self.decoys)
        return text_target(self.answer, self.options, self.option_kinds, aliases=self.aliases, decoys=decoys)


_HASHED_ONLY_WHERE_SET = ("target", "audio_start", "audio_end", "tools", "history", "system")
"""The fields that the first release did not have."""


def _plain(value: Any) -> Any:
    """As `dataclasses.asdict`, which is slow because it copies every value."""
    if not value or isinstance(value, str):
        return value
    if isinstance(value, _StoredTranscript):
        return value.plain
    if isinstance(value, tuple):
        return list(map(_plain, value))
    names = getattr(value, "__dataclass_fields__", None)
    return {name: _plain(getattr(value, name)) for name in names} if names else value


def suite_digest(items: Iterable[Item], media: Mapping[str, Media]) -> str:
    """Changes with any item, decoded sound or video, and not with where the files lie."""

    def content(item: Item) -> dict[str, Any]:
        fields: dict[str, Any] = _plain(StoredItem.of(item)) | {
            "audio": media.get(item.id, Media()).digest,
            "video": None,
        }
        fields["history"] = [turn | {"audio": bool(turn["audio"])} for turn in fields["history"]]
        del fields["independent"], fields["transcript_origin"]  # They change no request and no score.
        return {name: value for name, value in fields.items() if value or name not in _HASHED_ONLY_WHERE_SET}

    return digest_of([digest_of(content(item)) for item in items])
