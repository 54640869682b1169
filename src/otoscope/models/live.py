"""A callable that a Python caller passes in place of a model's name."""

import inspect
import secrets
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Self

from otoscope.core.errors import InputError
from otoscope.models.base import Model
from otoscope.models.fingerprint import fingerprint
from otoscope.models.python import CallableModel, declared_by
from otoscope.storage.files import digest_of

_FIRST_STATES: dict[str, str] = {}
"""For each state in which a run left a callable, the one in which it found it.

A callable that counts its calls, or loads something at the first, is still the same model afterwards.
"""


class LiveModel(str):
    """It is also the callable's name, such as `python:__main__:answer#1f0c2a9b`, and goes wherever names go.

    The name ends in a digest of the callable's code and values, so two that differ are never taken for one.
    """

    unread: tuple[str, ...]
    """What may hide a change, such as a lock. If there is any, the name is new each time, so no run resumes."""
    _function: Callable[..., object]
    _state: str
    _revision: str

    def __new__(cls, given: Callable[..., object], *, revision_stated: bool = False) -> Self:
        function = _instance_of(given) if inspect.isclass(given) else given
        found, revision = fingerprint(function), declared_by(function, "revision")
        state = _FIRST_STATES.get(found.digest, found.digest)
        unread = found.unread if revision is None and not revision_stated else ()
        digest = secrets.token_hex(8) if unread else digest_of([state, revision and str(revision)])[:16]
        self = super().__new__(cls, f"python:{_name_of(function)}#{digest[:8]}")
        self.unread, self._function, self._state = unread, function, state
        self._revision = f"code-{digest}" if revision is None else f"{revision} (code-{digest})"
        return self

    def with_stated_revision(self) -> "LiveModel":
        """The user vouches for what cannot be read."""
        return LiveModel(self._function, revision_stated=True) if self.unread else self

    def open(self, timeout: float) -> Model:
        return _OpenLiveModel(self, timeout)

    @property
    def identity_note(self) -> str:
        if not self.unread:
            return (
                "The end of a callable's name is a digest, so its code, or a value that it uses (an attribute, "
                "an argument, a closure or a global), is not what it was"
            )
        return (
            f"{self} uses a {self.unread[0]}, in which a change cannot be seen, so a run of it cannot be resumed. "
            "To allow that from a new folder on, pass revision= to `run` or give the callable a `revision` "
            "attribute, and change it when the model changes"
        )

    @property
    def warning(self) -> str | None:
        return f"warning: {self.identity_note}" if self.unread else None


class _OpenLiveModel(CallableModel):
    def __init__(self, live: LiveModel, timeout: float) -> None:
        super().__init__(str(live), live._function, timeout)
        self._revision, self._state, self.identity_note = live._revision, live._state, live.identity_note

    async def close(self, *, complete: bool) -> None:
        await super().close(complete=complete)
        _FIRST_STATES.setdefault(fingerprint(self._function).digest, self._state)


def live_among(values: Iterable[object]) -> list[LiveModel]:
    return [value for value in values if isinstance(value, LiveModel)]


def _instance_of(kind: type) -> Any:
    try:
        instance = kind()
    except (Exception, SystemExit) as error:  # the user's class may raise anything
        raise InputError(
            f"{kind.__qualname__}() could not be made ({type(error).__name__}: {error}); pass an instance of it"
        ) from error
    if not callable(instance):
        raise InputError(f"a {kind.__qualname__} cannot be called with a request; give the class a __call__ method")
    return instance


def _name_of(function: object) -> str:
    while isinstance(function, partial):
        function = function.func
    named: Any = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__.rpartition('<locals>.')[2]}"
