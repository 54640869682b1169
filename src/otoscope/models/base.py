"""What a back end implements.

A client of a server, whatever its transport, subclasses `Model`:

    class Acme(Model):
        accepts = Capabilities(max_audio_seconds=30)

        def __init__(self, name: str, options: ModelOptions) -> None:
            if not options.base_url:
                raise InputError("acme: needs its server's address; give it as --base-url")
            self._name, self._address = name, options.base_url

        def identity(self) -> Identity:
            return {"model": f"acme:{self._name}", "endpoint": self._address}

        async def reply(self, request: Request) -> Reply:
            try:
                return Reply(await ask_acme(self._address, request.text, map(wav_bytes, request.audio)))
            except ConnectionError:
                raise TransientFailure(f"the connection to {self._address} broke") from None

An engine with weights subclasses `LocalModel`, and has `load` and `generate` in place of `reply`. Its identity holds
the revision that `checkpoint.find_checkpoint` gives.

Requests are fitted to `accepts` or refused before they arrive. Retries, the limit on requests in flight, replicas and
the cache are the caller's work, which the kind of error that `reply` raises directs: see `core/errors.py`.
"""

import asyncio
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from otoscope.core.errors import CallFailed, MissingExtra, OtoscopeError, RunStopped
from otoscope.core.request import Capabilities, Reply, Request
from otoscope.models.busy import Share
from otoscope.models.lanes import COUNT, LANES
from otoscope.models.snapshots import is_hosted_snapshot
from otoscope.storage.cache import Cache

Identity = dict[str, str | bool | int | float | None]


class BorrowedAddress(str):
    """The address that the user gave for a model of another back end. This back end's key is not sent there."""


@dataclass(frozen=True)
class ModelOptions:
    """The user's settings for one model. A back end takes those that apply to it."""

    base_url: str | None = None
    timeout: float = 120.0
    """Seconds that one call to a server or to the user's function may take."""
    inline_limit: int | None = None
    """Bytes that a request may hold, in place of the service's documented limit."""
    device: str = "auto"
    language: str | None = None
    hotwords: str | None = None
    given_audio: bool = False
    """The run will send it sound. A back end that must first download the model can refuse it earlier."""
    extra_body: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """Fields to add to each request's body. Only a model that `takes_extra_body` may be given any."""
    cache: Cache = field(default_factory=Cache.default)


class Model(ABC):
    """A back end. Its constructor checks what it can and raises `InputError`; it loads no weights."""

    accepts = Capabilities()
    identity_note: str | None = None
    """For an identity that holds a digest: what a change of it means, for a user whose run folder is refused."""
    slots: int | None = None
    """The requests that it can work on at once, if that is not the user's choice."""
    in_process = False
    """Whether this process does its work. Such a model is spread by `--executor ray`, and any other by addresses."""
    takes_extra_body = False
    """It sends `ModelOptions.extra_body`, and its identity has that as `extra_body`."""

    @abstractmethod
    def identity(self) -> Identity:
        """All that decides a reply beside the request itself. It is stored, so it holds no secret."""

    @cached_property
    def revision_known(self) -> bool:
        """Whether `identity` changes whenever the weights do. Only then may other runs reuse the replies."""
        identity = self.identity()
        name, endpoint = (str(identity.get(each, "")) for each in ("model", "endpoint"))
        return bool(identity.get("revision")) or is_hosted_snapshot(name, endpoint)

    @abstractmethod
    async def reply(self, request: Request) -> Reply:
        """Make one attempt. Raise `CallFailed`, one of its kinds or `RunStopped`; never retry here."""

    def require_video(self) -> None:  # noqa: B027 - most need nothing more for it
        """Raise `InputError` if a package that video needs is missing."""

    def set_display_name(self, name: str) -> None:  # noqa: B027 - most are named alike on every machine
        """Use `name` in errors and warnings. A cluster's node opens its copy of the weights under another."""

    async def close(self, *, complete: bool) -> None:  # noqa: B027 - most back ends hold nothing
        """Release what the run held. `complete` says that no resume will follow."""


class InProcessModel(Model):
    """A model in this process, loaded at its first request, so a finished run loads nothing."""

    slots: int | None = 1
    in_process = True
    lanes = COUNT
    """Those that it takes while it works: 1 if it keeps to `cores_a_lane`, and can work on two threads at once."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.closed = threading.Event()
        """Set when the run has ended; long work checks it and gives up."""
        self._loaded = self._waited = False
        self._loading: Future[None] | None = None

    @abstractmethod
    def load(self) -> None: ...

    async def loaded(self) -> None:
        """The requests that wait share one attempt. After a failure, the next request makes another."""
        if self._waited:
            return
        if not self._loading or (self._loading.done() and self._loading.exception()):
            self._loading = LANES.load(self._load_once)
        await asyncio.shield(asyncio.wrap_future(self._loading))
        # Not `_loaded`, which another thread sets: a later request would then overtake those that wait.
        self._waited = True

    async def close(self, *, complete: bool) -> None:
        self.closed.set()

    def set_display_name(self, name: str) -> None:
        self.name = name

    def require_open(self) -> None:
        if self.closed.is_set():
            raise CallFailed("the run ended")

    def _load_once(self) -> None:
        self.require_open()
        with self._failing_clearly():
            if not self._loaded:
                self.load()
                self._loaded = True

    def _describe(self, error: BaseException) -> str:
        return f"{type(error).__name__}: {error}"

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        """Model libraries raise errors of every type. Each becomes a counted failure that keeps its message."""
        try:
            yield
        except OtoscopeError:
            raise
        except (Exception, SystemExit) as error:
            cause = self._describe(error)
            if not self._loaded:
                raise RunStopped(f"{self.name} could not be loaded ({cause})") from error
            raise CallFailed(f"{self.name} failed ({cause})") from error


class LocalModel(InProcessModel):
    """It answers each request by itself."""

    @abstractmethod
    def generate(self, request: Request) -> Reply: ...

    async def reply(self, request: Request) -> Reply:
        await self.loaded()
        return await asyncio.wrap_future(LANES.submit(lambda: self._work(request), self.lanes))

    def _work(self, request: Request) -> Reply:
        started, share = time.perf_counter(), Share()
        with self._failing_clearly(), LANES.clock.timing(share):
            reply = self.generate(request)
        return share.noted_in(replace(reply, latency=reply.latency or time.perf_counter() - started), request)


def require(needed_by: str, *modules: str, extra: str = "local") -> None:
    """Check that optional packages are installed, without the cost of importing them."""
    for module in modules:
        if find_spec(module) is None:
            raise MissingExtra(needed_by, extra, module)
