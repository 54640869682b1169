"""One question about one recording."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_uppercase

from otoscope.core.span import Span
from otoscope.core.transcript import Transcript

LETTERS = ascii_uppercase
"""The labels of an item's options, in order."""


@dataclass(frozen=True, slots=True)
class Decoy:
    """A tempting wrong short answer, such as a number that the speaker took back."""

    text: str
    kind: str = "decoy"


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


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """A row of a suite, resolved: `answer` is always text, and options carry no letter prefixes."""

    id: str
    question: str
    answer: str
    audio: Path | None = None
    video: Path | None = None
    aliases: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    option_kinds: tuple[str, ...] = ()
    decoys: tuple[Decoy, ...] = ()
    transcript: Transcript | None = None
    asr_transcript: Transcript | None = None
    cluster: str = ""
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
    """What an official rule that compares texts reads in place of `answer` and `options`."""

    @property
    def recording(self) -> Path | None:
        """The file that holds the sound."""
        return self.audio or self.video

    @property
    def accepted(self) -> tuple[str, ...]:
        return (self.answer, *self.aliases)

    @property
    def right_options(self) -> frozenset[int]:
        """The position of every option that is an accepted answer."""
        return frozenset(at for at, option in enumerate(self.options) if option in self.accepted)

    def rotated(self, steps: int) -> "Item":
        """With each option moved `steps` places towards the front, and round to the back."""
        options, kinds = (_turned(each, steps) for each in (self.options, self.option_kinds))
        key = self.published and replace(self.published, options=_turned(self.published.options, steps))
        return replace(self, options=options, option_kinds=kinds, published=key)

    def stretched(self, factor: float) -> "Item":
        """As it is for a recording that lasts `factor` times as long."""
        audio, video = (
            tuple(span.scale(factor) for span in spans) for spans in (self.evidence.audio, self.evidence.video)
        )
        clips = tuple(replace(clip, span=clip.span.scale(factor)) for clip in self.clips)
        return replace(self, evidence=Evidence(audio, video), clips=clips)


def _turned(texts: tuple[str, ...], steps: int) -> tuple[str, ...]:
    return texts[steps:] + texts[:steps]
