"""All that passes between a sealed suite's server and its client. A field that is not here cannot be sent."""

import hashlib
from itertools import accumulate
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from otoscope.core.audio import RATE
from otoscope.core.request import Finish
from otoscope.core.span import Span
from otoscope.core.target import LETTERS

PREFIX = "v1"
"""Of every route. A change that an earlier client would misread takes a new one."""
REPLY_CHARACTERS = 20_000
REQUEST_BYTES = 32 * 2**20
SMALLEST_CELL = 20
"""The fewest items that any figure may rest on."""

Opaque = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
FileName = Annotated[str, Field(pattern=r"^[0-9a-f]{16}\.(flac|mp4)$")]
"""The client puts it in a path and in an address, so it can spell nothing else."""
ConditionName = Annotated[str, Field(max_length=100)]
Share = Annotated[float, Field(ge=0, le=1)]


class WireModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class VoiceSample(WireModel):
    label: str
    start: float = Field(ge=0)
    end: float

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end <= self.start:
            raise ValueError("it ends before it starts")
        return self


class Cut(WireModel):
    """A voice sample of a question with `clips_only`, whose file holds just these, one after another."""

    label: str
    length: int = Field(ge=0, le=2**31)
    """In samples."""


class SealedQuestion(WireModel):
    """As much of an item as its request is made from."""

    id: Opaque
    question: str
    options: tuple[str, ...] = Field((), max_length=len(LETTERS))
    audio: FileName | None = None
    video: FileName | None = None
    clips: tuple[VoiceSample | Cut, ...] = ()
    clips_only: bool = False
    condition: ConditionName | None = None
    cites: bool = False
    """Whether the prompt asks for supporting intervals."""
    timed: bool = False
    """Whether it refers to times of the recording."""
    silent: bool = False
    long: bool = False
    """Whether its cuts are from a recording so long that a reply gets the larger token budget."""

    @property
    def spans(self) -> list[Span]:
        """Where the clips lie in the file that is served."""
        ends = accumulate(clip.length if isinstance(clip, Cut) else 0 for clip in self.clips)
        return [
            Span((end - clip.length) / RATE, end / RATE) if isinstance(clip, Cut) else Span(clip.start, clip.end)
            for clip, end in zip(self.clips, ends, strict=True)
        ]


class MediaFile(WireModel):
    size: int = Field(gt=0, le=2**32)
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]

    @classmethod
    def of(cls, content: bytes) -> Self:
        return cls(size=len(content), sha256=hashlib.sha256(content).hexdigest())


class QuestionSet(WireModel):
    """What a token holder is given of an edition."""

    edition: Opaque
    questions: tuple[SealedQuestion, ...] = Field(min_length=1)
    media: dict[FileName, MediaFile]

    @model_validator(mode="after")
    def _whole(self) -> Self:
        named = {name for each in self.questions for name in (each.audio, each.video) if name}
        if named - self.media.keys() or len({each.id for each in self.questions}) < len(self.questions):
            raise ValueError("a file is not listed, or an id is repeated")
        return self


class Allowance(WireModel):
    left: int
    submitted: tuple[ConditionName, ...]
    """The conditions that the token has paid for in this edition."""


class SubmittedReply(WireModel):
    text: str = Field(max_length=REPLY_CHARACTERS)
    finish: Finish = Finish.STOP


class Submission(WireModel):
    """The replies under one condition."""

    edition: Opaque
    condition: ConditionName
    evidence: bool = False
    """Whether every question asked for intervals."""
    replies: dict[Opaque, tuple[SubmittedReply, ...]]
    """One for each question; under `@rotate`, one for each order of its options."""


class Figure(WireModel):
    n: int
    value: Share
    step: Share
    """What `value` is rounded to."""
    ci95: tuple[Share, Share]


class Scores(WireModel):
    scorer: Annotated[str, Field(pattern=r"^[\w.-]{1,40}$")]
    accuracy: Figure
    cg: Figure | None = None
    bg: Figure | None = None
    by: dict[str, dict[str, Figure]] = {}


class Receipt(WireModel):
    scores: Scores
    charged: bool
    left: int
