"""What became of one item under one condition."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from otoscope.core.assessment import Assessment, Assessor
from otoscope.core.calls import with_calls
from otoscope.core.condition import Condition
from otoscope.core.item import Item
from otoscope.core.request import Reply, Usage
from otoscope.core.score import Basis, Outcome, Score
from otoscope.core.trial import Experiment, Trial


class Purpose(StrEnum):
    """Why an attempt was made. Only the headline's attempts count towards accuracy."""

    HEADLINE = "headline"
    VARIANT = "variant"
    """A further prompt or repeat."""
    EXPERIMENT = "experiment"
    """It changes one thing to learn why the model fails."""
    CONTROL = "control"
    """It changes as much as an experiment, and should not help."""
    ASSESSMENT = "assessment"
    """It measures an instrument, and not the model."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    """The raw record, from which every figure is computed. Without a reply it failed or was skipped."""

    id: str
    condition: Condition
    purpose: Purpose = Purpose.HEADLINE
    variant: str | None = None
    """Tells it from the other attempts at the item under that condition. The headline's has none."""
    trial: Trial | None = None
    """What was changed, in an attempt of a diagnosis."""
    reply: Reply | None = None
    error: str | None = None
    skipped: str | None = None
    prompt: str | None = None
    """The request that `reply` answers."""
    key: str | None = None
    """That request's hash."""
    heard: str | None = None
    """What a recogniser made of the whole recording, where one was used."""
    heard_earlier: tuple[str, ...] = ()
    """The same for each of `Item.spoken_turns`."""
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
    source: str | None = None
    """A hash of the files that those came from, where the sound needed a decoder."""
    changed_sound: str | None = None
    """The cache's key for the sound as modifiers left it, from which the report copies it."""
    assessments: tuple[Assessment, ...] = ()
    measurements: Mapping[str, float] = field(default_factory=dict)
    """By name, the metrics that took a model to compute."""
    usage: Usage = Usage()
    """Of all its steps, like `latency`."""
    latency: float | None = None
    warnings: tuple[str, ...] = ()

    @property
    def said(self) -> str:
        """The reply as a person would read it: its text, and then each call that it made."""
        reply = self.reply or Reply()
        return with_calls(reply.text, reply.tool_calls)

    @property
    def is_own_transcript(self) -> bool:
        """A diagnosis asked for the words and for no answer, so the reply's score means nothing."""
        return self.trial is not None and self.trial.experiment is Experiment.OWN_TRANSCRIPT

    def assessed_by(self, assessor: Assessor) -> tuple[Assessment, ...]:
        return tuple(each for each in self.assessments if each.by is assessor) if self.assessments else ()

    def verdict_of(self, assessor: Assessor) -> bool | None:
        """What most of that kind say; `None` if none has a verdict, or they tie."""
        verdicts = [each.correct for each in self.assessed_by(assessor) if not each.lapsed]
        balance = verdicts.count(True) - verdicts.count(False)
        return balance > 0 if balance else None

    @property
    def assessment_failed(self) -> bool:
        return any(each.error for each in self.assessments)


@dataclass(frozen=True, slots=True)
class Result:
    item: Item
    attempt: Attempt
    score: Score
    rotations: tuple[Score, ...] = ()
    """Under `@rotate`, the score of each order of the options, the suite's own first."""
    overruled: Score | None = None
    """The rules' score, where an assessment has put another in its place."""
    before_people: Score | None = None
    """The score by the rules and the grader, where people have given a verdict."""

    @property
    def automatic(self) -> Score:
        """The score by the rules and the grader alone."""
        return self.before_people or self.score

    @property
    def outcome(self) -> Outcome:
        return self.score.outcome

    @property
    def correct(self) -> bool:
        return self.score.correct

    @property
    def awaits_verdict(self) -> bool:
        return self.score.awaits_verdict and not self.attempt.is_own_transcript

    @property
    def unsure(self) -> bool:
        return self.score.basis is Basis.UNSURE

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the most that it may add to accuracy."""
        return (0.0, 1.0) if self.unsure else (self.score.value, self.score.value)
