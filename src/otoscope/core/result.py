"""What became of one item under one condition."""

from dataclasses import dataclass

from otoscope.core.item import Item
from otoscope.core.request import Reply, Usage
from otoscope.core.score import Outcome, Score


@dataclass(frozen=True, slots=True)
class SpotCheck:
    """A person's verdict on a reply."""

    reviewer: str
    correct: bool
    satisfied: bool
    sampled: bool = True
    """False where it only carries over from the same reply under another condition."""
    lapsed: bool = False
    """It was given on another reply than the present one, and counts for nothing."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    """The raw record, from which every figure is computed. Without a reply it failed or was skipped."""

    id: str
    condition: str
    variant: str | None = None
    """Names a further prompt or repeat; the attempts that the headline figures rest on have none."""
    reply: Reply | None = None
    error: str | None = None
    skipped: str | None = None
    prompt: str | None = None
    """The request that `reply` answers."""
    key: str | None = None
    """That request's hash."""
    heard: str | None = None
    """What a recogniser made of the whole recording, where one was used."""
    windows: int = 0
    """The parts that the recording or transcript was split into; 0 if it was shown whole."""
    cites: bool = False
    """Whether the model was asked for the intervals that support its answer."""
    prediction: bool = False
    """The reply is a row of a benchmark's prediction file: parsed already, and not a model's own words."""
    seconds: float | None = None
    """The recording's length, where it is known."""
    frames: tuple[int, ...] = ()
    """The seconds at which the frames that were sent were taken."""
    stretch: float = 1.0
    """How many times as long the recording was made; the reference's times follow."""
    rotations: tuple[Reply, ...] = ()
    """The replies with the options moved on by one place, by two, and so on."""
    media: str | None = None
    """A hash of the item's decoded sound and video, where they were at hand."""
    judgement: bool | None = None
    """Whether a judge accepted the reply; `None` if none was asked, or it said neither."""
    judge_reply: str | None = None
    judge_error: str | None = None
    bertscore: float | None = None
    spot_checks: tuple[SpotCheck, ...] = ()
    usage: Usage = Usage()
    """Of all its steps, like `latency`."""
    latency: float | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Result:
    item: Item
    attempt: Attempt
    score: Score
    rotations: tuple[Score, ...] = ()
    """Under `@rotate`, the score of each order of the options, the suite's own first."""
    overruled: Score | None = None
    """The rules' score, where a spot check has put another in its place."""

    @property
    def outcome(self) -> Outcome:
        return self.score.outcome

    @property
    def correct(self) -> bool:
        return self.score.correct
