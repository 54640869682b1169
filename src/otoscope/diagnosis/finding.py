"""What one check of the hearing test found."""

from dataclasses import dataclass
from enum import StrEnum


class Grade(StrEnum):
    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    """A run with these settings would give false results."""
    ERROR = "error"
    """The check's calls failed."""
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    check: str
    grade: Grade
    observed: str
    remedy: str | None = None
