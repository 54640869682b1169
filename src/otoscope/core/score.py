"""The score of one reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from otoscope.core.item import Evidence


class Outcome(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    UNGRADED = "ungraded"
    """An open reply that only a model or a person can score, and that has no readable verdict."""
    ERROR = "error"
    SKIPPED = "skipped"

    @cached_property
    def scored(self) -> bool:
        """Whether it is in accuracy's denominator."""
        return self.replied and self is not Outcome.UNGRADED

    @cached_property
    def replied(self) -> bool:
        """Whether it is scored, or would be with a verdict."""
        return self not in (Outcome.ERROR, Outcome.SKIPPED)

    @cached_property
    def answered(self) -> bool:
        return self in (Outcome.CORRECT, Outcome.WRONG)


class Basis(StrEnum):
    """Whose verdict the outcome is."""

    RULES = "rules"
    UNSURE = "unsure"
    """The rules' best guess, which a grader may overturn."""
    GRADER = "grader"
    PERSON = "person"


@dataclass(frozen=True, slots=True)
class Grounding:
    """How well a reply's intervals match the reference's. The three figures are 0 unless the answer is right."""

    cg: float = 0.0
    """The mean over modalities of the share of reference intervals that were hit."""
    bg: float = 0.0
    """The lowest modality's IoU."""
    iou: float = 0.0
    """The mean over modalities of the IoU."""
    cited: Evidence = field(default_factory=Evidence)
    bad_intervals: int = 0
    """Those that were malformed, empty, reversed or outside the recording."""


@dataclass(frozen=True, slots=True)
class Doubt:
    words: str
    """Those of the reply that may mean the answer."""
    answers: tuple[str, ...] = ()
    """The wordings of the answer that they come nearest, where the rules can tell."""
    near: bool = False
    """They hold the answer's main words, so they are right unless they contradict it."""
    garbled: bool = False
    """They hold something like a word of the answer that is no word: a mishearing, or a typo."""


@dataclass(frozen=True, slots=True)
class WrongField:
    """A field of a form, or an argument of a call, that a reply got wrong."""

    name: str
    kind: str
    expected: str | None
    """The first accepted value, as people write it. `None` where there should be none."""
    given: str | None
    tool: str | None = None


@dataclass(frozen=True, slots=True)
class Score:
    outcome: Outcome
    extracted: str | None = None
    """The letter of the option picked, or the short answer as it was read."""
    error_kind: str | None = None
    """The kind of the option or decoy picked, `unknown` for "I do not know", `format` if unreadable."""
    exact: bool = False
    """Correct, and nothing but the answer. A correct option is always exact."""
    grounding: Grounding | None = None
    """Where evidence was asked for, the item has reference intervals, and the outcome is scored."""
    basis: Basis = Basis.RULES
    metrics: Mapping[str, float] = field(default_factory=dict, hash=False)
    """By name, each of `scoring.metrics` that applies."""
    doubt: Doubt | None = None
    """What the rules left to a grader, where they were unsure."""
    fields: Mapping[str, bool] = field(default_factory=dict, hash=False)
    """Whether each field of a form, or each argument of the calls, is right."""
    wrong_fields: tuple[WrongField, ...] = ()
    criteria: tuple[bool | None, ...] = ()
    """Whether each criterion of a rubric is met, once graded. `None` where the verdict cannot be read."""
    unreadable_verdict: bool = False
    """It is ungraded although a model was asked, and answered."""
    credit: float | None = None
    """From 0 to 1, where a benchmark's rule gives partial credit, as for a rating."""

    @property
    def value(self) -> float:
        """What it adds to accuracy."""
        return float(self.correct) if self.credit is None else self.credit

    @property
    def correct(self) -> bool:
        return self.outcome is Outcome.CORRECT

    @property
    def awaits_verdict(self) -> bool:
        return self.outcome is Outcome.UNGRADED and not self.unreadable_verdict


UNGRADED = Score(Outcome.UNGRADED, basis=Basis.UNSURE)
