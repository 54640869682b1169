"""`python:MODULE:OBJECT`: the user's own function or object as a model."""

import inspect
import json
import pkgutil
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from otoscope.core.errors import CallFailed, InputError, OtoscopeError
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.models.base import Identity, LocalModel, Model, ModelOptions
from otoscope.storage.files import digest_of, from_json

_REPLY = TypeAdapter(Reply)


def import_model(name: str, options: ModelOptions) -> object:
    if name.count(":") != 1:
        raise InputError(f"'python:{name}' must be python:MODULE:OBJECT, such as python:my_model:answer")
    # As under `python -m`, modules in the working folder can be imported.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = pkgutil.resolve_name(name)
        if inspect.isclass(found):
            return found(name, options) if issubclass(found, Model) else found()  # type: ignore[call-arg]
    except Exception as error:  # the user's module may raise anything
        raise InputError(
            f"python:{name} could not be loaded ({type(error).__name__}: {error}). "
            "The module must be in the working folder or on PYTHONPATH, and is named without '.py'"
        ) from error
    return found


def as_model(found: object, spec: str) -> Model:
    """A back end as it is, or a callable of a request wrapped as one."""
    if isinstance(found, Model):
        return found
    if not callable(found):
        raise InputError(f"{spec} must be a function or an object that can be called with a request")
    if inspect.iscoroutinefunction(found) or inspect.iscoroutinefunction(type(found).__call__):
        return _AsyncCallable(spec, found)
    return _Callable(spec, found)


class _Callable(LocalModel):
    def __init__(self, spec: str, function: Callable[[Request], object]) -> None:
        super().__init__(spec)
        self._function = function
        self.accepts = getattr(function, "accepts", Capabilities())
        if not isinstance(self.accepts, Capabilities):
            raise InputError(f"{spec}: `accepts` must be an otoscope.Capabilities")
        revision = getattr(function, "revision", None)
        self._revision = None if revision is None else str(revision)
        # Nothing else tells us when the weights behind a function change.
        self.shareable = revision is not None

    def identity(self) -> Identity:
        return {"model": self.name, "revision": self._revision or _source_digest(self.name, self._function)}

    def load(self) -> None:
        """Importing the module loaded it."""

    def generate(self, request: Request) -> Reply:
        return self._as_reply(self._function(request))

    def _as_reply(self, returned: object) -> Reply:
        if not isinstance(returned, str | Reply):
            raise CallFailed(f"{self.name} returned {type(returned).__name__}; return a str or otoscope.Reply")
        try:
            reply = Reply(returned) if isinstance(returned, str) else returned
            # Through JSON, so that the reply is now just what it will be when it is read from the store.
            text = json.dumps(asdict(reply) | {"audio": ""}, default=lambda number: number.item(), allow_nan=False)
            return _REPLY.validate_python(from_json(text) | {"audio": reply.audio})
        except (ValueError, AttributeError) as error:
            raise CallFailed(f"{self.name} returned an invalid Reply ({' '.join(str(error).split())[:200]})") from None


class _AsyncCallable(_Callable):
    slots = None

    def __init__(self, spec: str, function: Callable[[Request], Awaitable[object]]) -> None:
        super().__init__(spec, function)
        self._coroutine = function

    async def reply(self, request: Request) -> Reply:
        try:
            return self._as_reply(await self._coroutine(request))
        except OtoscopeError:
            raise
        except Exception as error:  # the user's code may raise anything
            raise CallFailed(f"{self.name} failed ({type(error).__name__}: {error})") from error


def _source_digest(spec: str, function: object) -> str | None:
    """Changes when the module that `spec` names, or the code that defines `function`, is edited."""
    defined = function if inspect.isroutine(function) else type(function)
    named = sys.modules.get(spec.split(":")[1]) if spec.startswith("python:") else None
    sources = []
    for holder in (named, inspect.getmodule(defined), defined):
        with suppress(OSError, TypeError):
            sources.append(inspect.getsource(holder))  # type: ignore[arg-type]
    return "source-" + digest_of(sources)[:12] if sources else None
