"""`python:MODULE:OBJECT`: the user's own function or object as a model."""

import asyncio
import inspect
import json
import pkgutil
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

from pydantic import TypeAdapter

from otoscope.core.errors import CallFailed, InputError, RunStopped
from otoscope.core.request import Capabilities, Reply, Request, ToolCall
from otoscope.models.base import Identity, LocalModel, Model, ModelOptions
from otoscope.models.edits import require_current
from otoscope.models.fingerprint import is_library
from otoscope.models.user_thread import USER_THREAD, Overdue
from otoscope.storage.files import digest_of, from_json

_REPLY = TypeAdapter(Reply)
_MOST_OVERDUE = 8
"""Calls in a row that time out before the run stops."""


def import_model(name: str, options: ModelOptions) -> object:
    if name.count(":") != 1:
        raise InputError(f"'python:{name}' must be python:MODULE:OBJECT, such as python:my_model:answer")
    # As under `python -m`, modules in the working folder can be imported.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = pkgutil.resolve_name(name)
        require_current(sys.modules.get(name.partition(":")[0]))
        require_current(inspect.getmodule(found))
        if inspect.isclass(found):
            return found(name, options) if issubclass(found, Model) else found()  # type: ignore[call-arg]
    except InputError:
        raise
    except (Exception, SystemExit) as error:  # the user's module may raise anything
        raise InputError(
            f"python:{name} could not be loaded ({_with_place(error)}). "
            "The module must be in the working folder or on PYTHONPATH, and is named without '.py'"
        ) from error
    return found


def as_model(found: object, spec: str, timeout: float = ModelOptions.timeout) -> Model:
    """A back end as it is, or a callable of a request wrapped as one."""
    if isinstance(found, Model):
        return found
    if not callable(found):
        raise InputError(f"{spec} must be a function or an object that can be called with a request")
    return CallableModel(spec, found, timeout)


def declared_by(function: object, attribute: str) -> object:
    """A callable's own attribute, or else that of what it is a `partial` of, or of the object whose method it is."""
    if hasattr(function, attribute):
        return getattr(function, attribute)
    if isinstance(function, partial):
        return declared_by(function.func, attribute)
    return getattr(function.__self__, attribute, None) if inspect.ismethod(function) else None


class CallableModel(LocalModel):
    def __init__(self, spec: str, function: Callable[[Request], object], timeout: float) -> None:
        super().__init__(spec)
        self._function, self._is_async = function, _is_async(function)
        self._timeout, self._overdue_in_a_row = timeout, 0
        if self._is_async:
            self.slots = None
        accepts = declared_by(function, "accepts") or Capabilities()
        if not isinstance(accepts, Capabilities):
            raise InputError(f"{spec}: `accepts` must be an otoscope.Capabilities")
        self.accepts = accepts
        revision = declared_by(function, "revision")
        # Nothing else tells us when the weights behind a function change.
        self.revision_known = revision is not None
        self._revision = ("" if revision is None else str(revision)) or self._digest()

    def identity(self) -> Identity:
        return {"model": self.name, "revision": self._revision}

    def load(self) -> None:
        """Importing the module loaded it."""

    async def reply(self, request: Request) -> Reply:
        self._loop = asyncio.get_running_loop()
        try:
            reply = await (self._reply_later(request) if self._is_async else super().reply(request))
        except Overdue:
            cause = f"{self.name} gave no reply within {self._timeout:g} s; if it needs longer, raise --timeout"
            self._overdue_in_a_row += 1
            raise (RunStopped if self._overdue_in_a_row >= _MOST_OVERDUE else CallFailed)(cause) from None
        self._overdue_in_a_row = 0
        return reply

    def generate(self, request: Request) -> Reply:
        returned = USER_THREAD.call(partial(self._function, request), self._timeout)
        if inspect.isawaitable(returned):
            # As from a lambda around an `async def`.
            return asyncio.run_coroutine_threadsafe(self._awaited(returned), self._loop).result()
        return self._as_reply(returned)

    async def _reply_later(self, request: Request) -> Reply:
        self._load_once()
        with self._failing_clearly():
            return await self._awaited(self._function(request))

    async def _awaited(self, returned: Any) -> Reply:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._timeout):
                with self._failing_clearly():
                    return self._as_reply(await returned)
        raise Overdue

    def _digest(self) -> str | None:
        """Changes when the module that the model's name names, or the code that defines the function, is edited."""
        self.identity_note = f"The source of {self.name} has been edited"
        named = sys.modules.get(self.name.split(":")[1]) if self.name.startswith("python:") else None
        sources = []
        for holder in (named, inspect.getmodule(_definition(self._function)), _definition(self._function)):
            with suppress(OSError, TypeError):
                sources.append(inspect.getsource(holder))  # type: ignore[arg-type]
        return "source-" + digest_of(sources)[:12] if sources else None

    def _describe(self, error: BaseException) -> str:
        return _with_place(error)

    def _as_reply(self, returned: object) -> Reply:
        if not isinstance(returned, str | Reply):
            what = "None" if returned is None else type(returned).__name__
            raise CallFailed(
                f"{self.name}{_defined_at(self._function)} returned {what}; return a str or otoscope.Reply"
            )
        try:
            reply = Reply(returned) if isinstance(returned, str) else returned
            # Through JSON, so that the reply is now just what it will be when it is read from the store.
            fields = asdict(reply) | {"audio": "", "tool_calls": list(map(_call_fields, reply.tool_calls))}
            return _REPLY.validate_python(from_json(_as_json(fields)) | {"audio": reply.audio})
        except (ValueError, AttributeError, TypeError) as error:
            raise CallFailed(f"{self.name} returned an invalid Reply ({' '.join(str(error).split())[:200]})") from None


def _call_fields(call: ToolCall) -> dict[str, object]:
    """The user may give the arguments as a dict."""
    if not isinstance(call, ToolCall):
        raise TypeError("each of its tool_calls must be an otoscope.ToolCall")
    written = call.arguments if isinstance(call.arguments, str) else _as_json(call.arguments, ensure_ascii=False)
    return asdict(call) | {"arguments": written}


def _as_json(value: object, *, ensure_ascii: bool = True) -> str:
    return json.dumps(value, default=lambda number: number.item(), allow_nan=False, ensure_ascii=ensure_ascii)


def _is_async(function: object) -> bool:
    if isinstance(function, partial):
        return _is_async(function.func)
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def _definition(function: object) -> Any:
    return function if inspect.isroutine(function) else type(function)


def _with_place(error: BaseException) -> str:
    """The error, and the last line of the user's own code that it passed through."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame.f_code, line) for frame, line in frames if not is_library(frame.f_globals.get("__name__"))]
    return f"{type(error).__name__}: {error}" + (f", at {_place(*own[-1])}" if own else "")


def _defined_at(function: Any) -> str:
    while isinstance(function, partial):
        function = function.func
    code = getattr(inspect.unwrap(function if inspect.isroutine(function) else function.__call__), "__code__", None)
    return f", defined at {_place(code, code.co_firstlineno)}," if code else ""


def _place(code: CodeType, line: int) -> str:
    """Without the folder, which differs between machines and has no place in a report."""
    return f"{Path(code.co_filename).name} line {line}"
