"""What a person or a model said of a reply. These are stored, and scores are recomputed from them."""

from dataclasses import dataclass
from enum import StrEnum


class Assessor(StrEnum):
    PERSON = "person"
    GRADER = "grader"
    """A model whose verdict takes the place of the rules'."""
    JUDGE = "judge"
    """A model whose verdict is a second opinion, reported apart from the score."""
    BENCHMARK = "benchmark"
    """The judge or the code that a benchmark's rule rests on. Only that rule reads it."""


@dataclass(frozen=True, slots=True)
class Ruling:
    """One part of an assessment: the verdict on a criterion, or one of a judge's votes."""

    text: str
    correct: bool | None = None


@dataclass(frozen=True, slots=True)
class Stratum:
    """The items of one basis, from which a spot check drew at random."""

    basis: str
    size: int
    """How many had a reply under the condition at that time. The number checked over this is the sampling rate."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    by: Assessor
    correct: bool | None = None
    """`None` where a model's call failed, or it said neither yes nor no."""
    name: str = ""
    """The person's."""
    text: str | None = None
    """The model's own words."""
    error: str | None = None
    parts: tuple[Ruling, ...] = ()
    satisfied: bool = False
    """Whether the person would be content with the reply, right or not."""
    sampled: bool = True
    """False where it only carries over from the same reply under another condition."""
    stratum: Stratum | None = None
    """What it was sampled from. `None` where all the run's items had the same chance."""
    lapsed: bool = False
    """It was given on another reply than the present one, and counts for nothing."""
