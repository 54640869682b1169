"""Every error that Otoscope raises on purpose. Each message says what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass


class OtoscopeError(Exception):
    """The base of all of Otoscope's errors."""


class InputError(OtoscopeError):
    """Bad input or usage."""


class MissingExtra(InputError):
    def __init__(self, needed_by: str, extra: str, module: str | None) -> None:
        super().__init__(
            f"{needed_by} needs {module or 'a package'}, which is not installed: "
            f"in Otoscope's source folder, run pip install '.[{extra}]'"
            + (", or '.[local]', which adds PyTorch for all local models" if extra == "cascade" else "")
        )


@dataclass(frozen=True, slots=True)
class Problem:
    """A fault in a user's file, or a warning about it."""

    place: str
    """The file and, where there is one, the row."""
    message: str
    warning: bool = False

    def __str__(self) -> str:
        return f"{self.place}: {'warning: ' if self.warning else ''}{self.message}"


class BadFile(InputError):
    """A file with faults, all of which are listed."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = tuple(problems)


class CallFailed(OtoscopeError):
    """A model call gave no completion, and sending it again would not help."""


class TransientFailure(CallFailed):
    """A model call failed in a way that may pass."""

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(TransientFailure):
    """The server asks for fewer requests."""


class Unreachable(TransientFailure):
    """No connection could be made."""


class NeedsAudio(CallFailed):
    """The server says that the request must hold sound."""

    REMEDY = "give the transcript conditions another model with --text-model"


class TooLong(CallFailed):
    """The request does not fit the model's context."""

    def __init__(self, message: str, *, excess: float | None = None) -> None:
        super().__init__(message)
        self.excess = excess
        """The request's size as a multiple of what fits, where that is known."""


class RunStopped(OtoscopeError):
    """No further call can succeed: a bad key, a spent quota, an outage or a full disk. The run can resume."""
