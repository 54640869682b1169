"""The judgement of one reply."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    ERROR = "error"
    SKIPPED = "skipped"

    @property
    def scored(self) -> bool:
        """Whether it is in accuracy's denominator."""
        return self not in (Outcome.ERROR, Outcome.SKIPPED)

    @property
    def answered(self) -> bool:
        return self in (Outcome.CORRECT, Outcome.WRONG)


@dataclass(frozen=True, slots=True)
class Score:
    outcome: Outcome
    extracted: str | None = None
    """The letter of the option picked, or the short answer as it was read."""
    error_kind: str | None = None
    """The kind of the option or decoy picked, `unknown` for "I do not know", `format` if unreadable."""
    exact: bool = False
    """Correct, and nothing but the answer. A correct option is always exact."""
