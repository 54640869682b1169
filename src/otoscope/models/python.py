"""`python:MODULE:OBJECT`: the user's own function or object as a model."""

import asyncio
import inspect
import json
import pkgutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from otoscope.core.errors import CallFailed, InputError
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
    return CallableModel(spec, found)


def declared_by(function: object, attribute: str) -> object:
    """A callable's own attribute, or else that of what it is a `partial` of, or of the object whose method it is."""
    if hasattr(function, attribute):
        return getattr(function, attribute)
    if isinstance(function, partial):
        return declared_by(function.func, attribute)
    return getattr(function.__self__, attribute, None) if inspect.ismethod(function) else None


class CallableModel(LocalModel):
    def __init__(self, spec: str, function: Callable[[Request], object]) -> None:
        super().__init__(spec)
        self._function, self._is_async = function, _is_async(function)
        if self._is_async:
            self.slots = None
        accepts = declared_by(function, "accepts") or Capabilities()
        if not isinstance(accepts, Capabilities):
            raise InputError(f"{spec}: `accepts` must be an otoscope.Capabilities")
        self.accepts = accepts
        revision = declared_by(function, "revision")
        self._revision = None if revision is None else str(revision)
        # Nothing else tells us when the weights behind a function change.
        self.shareable = revision is not None

    def identity(self) -> Identity:
        return {"model": self.name, "revision": self._revision or _source_digest(self.name, self._function)}

    def load(self) -> None:
        """Importing the module loaded it."""

    async def reply(self, request: Request) -> Reply:
        if not self._is_async:
            self._loop = asyncio.get_running_loop()
            return await super().reply(request)
        self._load_once()
        with self._failing_clearly():
            return self._as_reply(await _awaited(self._function(request)))

    def generate(self, request: Request) -> Reply:
        returned = self._function(request)
        if inspect.isawaitable(returned):
            # As from a lambda around an `async def`.
            returned = asyncio.run_coroutine_threadsafe(_awaited(returned), self._loop).result()
        return self._as_reply(returned)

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


def _is_async(function: object) -> bool:
    if isinstance(function, partial):
        return _is_async(function.func)
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


async def _awaited(returned: Any) -> object:
    return await returned


def _source_digest(spec: str, function: object) -> str | None:
    """Changes when the module that `spec` names, or the code that defines `function`, is edited."""
    defined = function if inspect.isroutine(function) else type(function)
    named = sys.modules.get(spec.split(":")[1]) if spec.startswith("python:") else None
    sources = []
    for holder in (named, inspect.getmodule(defined), defined):
        with suppress(OSError, TypeError):
            sources.append(inspect.getsource(holder))  # type: ignore[arg-type]
    return "source-" + digest_of(sources)[:12] if sources else None
