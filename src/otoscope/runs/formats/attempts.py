"""The manifest and the attempts of `record/attempts.jsonl`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from otoscope.conditions.catalogue import parse_condition
from otoscope.core.assessment import Assessment, Assessor, Ruling
from otoscope.core.manifest import Manifest, Reuse
from otoscope.core.result import Attempt, Purpose
from otoscope.core.span import Span
from otoscope.core.trial import Experiment, Trial
from otoscope.runs.formats.replies import NO_USAGE, StoredReply, StoredUsage

_Values = Mapping[str, str | bool | int | float | None]


@dataclass(frozen=True)
class _StoredReuse:
    replies: int
    oldest: str
    newest: str


@dataclass(frozen=True, kw_only=True)
class StoredManifest:
    suite: str
    suite_digest: str = ""
    conditions: tuple[str, ...] = ()
    models: Mapping[str, _Values] = field(default_factory=dict)
    settings: _Values = field(default_factory=dict)
    prompts: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    rules: str | None = None
    normaliser: str | None = None
    by: tuple[str, ...] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    stopped: str | None = None
    reused: _StoredReuse | None = None
    grader: _Values = field(default_factory=dict)
    time: str | None = None
    stated_revision: str | None = None
    authors_files: _Values = field(default_factory=dict)

    @classmethod
    def of(cls, manifest: Manifest) -> Self:
        fields = {name: getattr(manifest, name) for name in cls.__dataclass_fields__}
        return replace(cls(**fields), reused=_StoredReuse(**vars(manifest.reused)) if manifest.reused else None)

    def load(self) -> Manifest:
        return replace(Manifest(**vars(self)), reused=Reuse(**vars(self.reused)) if self.reused else None)


@dataclass(frozen=True, slots=True)
class _StoredRuling:
    text: str
    correct: bool | None = None


@dataclass(frozen=True, slots=True)
class _StoredAssessment:
    """A model's."""

    correct: bool | None = None
    text: str | None = None
    error: str | None = None
    parts: tuple[_StoredRuling, ...] = ()

    @classmethod
    def on(cls, attempt: Attempt, assessor: Assessor) -> Self | None:
        for each in attempt.assessed_by(assessor):
            parts = tuple(_StoredRuling(part.text, part.correct) for part in each.parts)
            return cls(each.correct, each.text, each.error, parts)
        return None

    def load(self, by: Assessor) -> Assessment:
        parts = tuple(Ruling(part.text, part.correct) for part in self.parts)
        return Assessment(by=by, correct=self.correct, text=self.text, error=self.error, parts=parts)


_NO_ASSESSMENT = _StoredAssessment()


@dataclass(frozen=True, slots=True)
class _StoredTrial:
    experiment: Experiment
    number: int = 0
    played: tuple[tuple[float, float], ...] = ()
    seconds: float | None = None
    words: tuple[tuple[str, str], ...] = ()
    flags: tuple[str, ...] = ()
    remedies: str | None = None
    turns: tuple[int, ...] = ()

    @classmethod
    def of(cls, trial: Trial) -> Self:
        played = tuple((span.start, span.end) for span in trial.played)
        changed = trial.seconds, trial.words, trial.flags, trial.remedies, trial.turns
        return cls(trial.experiment, trial.number, played, *changed)

    def load(self) -> Trial:
        played = tuple(Span(*ends) for ends in self.played)
        return Trial(
            experiment=self.experiment,
            number=self.number,
            played=played,
            seconds=self.seconds,
            words=self.words,
            flags=self.flags,
            remedies=self.remedies,
            turns=self.turns,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredAttempt:
    """People's assessments are not here: they have a journal of their own, which outlives a resume."""

    id: str
    condition: str
    variant: str | None = None
    reply: StoredReply | None = None
    error: str | None = None
    skipped: str | None = None
    prompt: str | None = None
    key: str | None = None
    heard: str | None = None
    windows: int = 0
    cites: bool = False
    prediction: bool = False
    seconds: float | None = None
    frames: tuple[int, ...] = ()
    stretch: float = 1.0
    rotations: tuple[StoredReply, ...] = ()
    media: str | None = None
    judgement: bool | None = None
    judge_reply: str | None = None
    judge_error: str | None = None
    bertscore: float | None = None
    usage: StoredUsage = NO_USAGE
    latency: float | None = None
    warnings: tuple[str, ...] = ()
    purpose: Purpose | None = None
    """Where `variant` does not tell it."""
    trial: _StoredTrial | None = None
    grader: _StoredAssessment = _NO_ASSESSMENT
    benchmark: _StoredAssessment = _NO_ASSESSMENT
    measurements: Mapping[str, float] = field(default_factory=dict)
    """All but `bertscore`."""
    source: str | None = None
    changed_sound: str | None = None
    heard_earlier: tuple[str, ...] = ()

    @classmethod
    def of(cls, attempt: Attempt) -> Self:
        judge = _StoredAssessment.on(attempt, Assessor.JUDGE) or _NO_ASSESSMENT
        return cls(
            id=attempt.id,
            condition=attempt.condition.name,
            variant=attempt.variant,
            reply=StoredReply.of(attempt.reply) if attempt.reply else None,
            error=attempt.error,
            skipped=attempt.skipped,
            prompt=attempt.prompt,
            key=attempt.key,
            heard=attempt.heard,
            heard_earlier=attempt.heard_earlier,
            windows=attempt.windows,
            cites=attempt.cites,
            prediction=attempt.prediction,
            seconds=attempt.seconds,
            frames=attempt.frames,
            stretch=attempt.stretch,
            rotations=tuple(map(StoredReply.of, attempt.rotations)),
            media=attempt.media,
            source=attempt.source,
            changed_sound=attempt.changed_sound,
            judgement=judge.correct,
            judge_reply=judge.text,
            judge_error=judge.error,
            bertscore=attempt.measurements.get("bertscore"),
            usage=StoredUsage.of(attempt.usage),
            latency=attempt.latency,
            warnings=attempt.warnings,
            purpose=None if attempt.purpose is _implied_by(attempt.variant) else attempt.purpose,
            trial=_StoredTrial.of(attempt.trial) if attempt.trial else None,
            grader=_StoredAssessment.on(attempt, Assessor.GRADER) or _NO_ASSESSMENT,
            benchmark=_StoredAssessment.on(attempt, Assessor.BENCHMARK) or _NO_ASSESSMENT,
            measurements={name: value for name, value in attempt.measurements.items() if name != "bertscore"},
        )

    def load(self) -> Attempt:
        verdicts = {
            Assessor.JUDGE: _StoredAssessment(self.judgement, self.judge_reply, self.judge_error),
            Assessor.GRADER: self.grader,
            Assessor.BENCHMARK: self.benchmark,
        }
        return Attempt(
            id=self.id,
            condition=parse_condition(self.condition),
            purpose=self.purpose or _implied_by(self.variant),
            variant=self.variant,
            trial=self.trial.load() if self.trial else None,
            reply=self.reply.load() if self.reply else None,
            error=self.error,
            skipped=self.skipped,
            prompt=self.prompt,
            key=self.key,
            heard=self.heard,
            heard_earlier=self.heard_earlier,
            windows=self.windows,
            cites=self.cites,
            prediction=self.prediction,
            seconds=self.seconds,
            frames=self.frames,
            stretch=self.stretch,
            rotations=tuple(reply.load() for reply in self.rotations),
            media=self.media,
            source=self.source,
            changed_sound=self.changed_sound,
            assessments=tuple(verdict.load(by) for by, verdict in verdicts.items() if verdict != _NO_ASSESSMENT),
            measurements={**({} if self.bertscore is None else {"bertscore": self.bertscore}), **self.measurements},
            usage=self.usage.load(),
            latency=self.latency,
            warnings=self.warnings,
        )


def _implied_by(variant: str | None) -> Purpose:
    return Purpose.HEADLINE if variant is None else Purpose.VARIANT
