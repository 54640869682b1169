"""The `Ask` of a run: each distinct request is sent once, and its reply stored as it arrives."""

import asyncio
from collections.abc import Mapping
from dataclasses import astuple, dataclass

from otoscope.core.errors import CallFailed, NeedsAudio, RunStopped, TooLong
from otoscope.core.request import Reply, Request, Role
from otoscope.core.transcript import Turn
from otoscope.models.base import Identity, Model
from otoscope.runs.formats.replies import request_key
from otoscope.runs.retry import Caller
from otoscope.runs.store import Store


@dataclass
class Traffic:
    """Distinct requests, by where their replies came from."""

    sent: int = 0
    from_folder: int = 0
    from_cache: int = 0
    audio_seconds: float = 0
    """In those that were sent."""

    def __add__(self, other: "Traffic") -> "Traffic":
        return Traffic(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class _Route:
    """Where the requests of one role go."""

    caller: Caller
    identity: Identity
    store: Store

    def require_accepted(self, request: Request) -> None:
        """A back end that reads only `parts` would flatten a dialogue and drop the tools, and nobody would know."""
        accepts, name = self.caller.model.accepts, self.identity.get("model", "the model")
        if request.is_dialogue and not accepts.takes_dialogue:
            raise CallFailed(f"{name} takes one user message, and this is a dialogue; choose another model")
        if request.tools and not accepts.takes_tools:
            raise CallFailed(f"{name} takes no tools; choose another model")


class Dispatcher:
    def __init__(self, *, concurrency: int, retries: int) -> None:
        self.traffic: dict[Role, Traffic] = {}
        self._concurrency, self._retries = concurrency, retries
        self._routes: dict[Role, _Route] = {}
        self._callers: dict[int, Caller] = {}
        self._stopped: RunStopped | None = None
        # Failures stay here too: a recording that cannot be transcribed is tried once, not for each question.
        self._asked: dict[str, asyncio.Task[Reply]] = {}

    def add(self, models: Mapping[Role, Model], store: Store) -> None:
        """A model that fills several roles has one limit on its requests in flight."""
        for role, model in models.items():
            caller = self._callers.setdefault(
                id(model), Caller(model, concurrency=self._concurrency, retries=self._retries)
            )
            self._routes[role], self.traffic[role] = _Route(caller, model.identity(), store), Traffic()

    @property
    def models(self) -> list[Model]:
        return [caller.model for caller in self._callers.values()]

    def key(self, request: Request) -> str:
        return request_key(self._routes[request.role].identity, request)

    async def __call__(self, request: Request) -> Reply:
        key = self.key(request)
        if key not in self._asked:
            self._asked[key] = asyncio.create_task(self._obtain(key, request))
        return await asyncio.shield(self._asked[key])

    def keep_overflow(self, request: Request, error: TooLong) -> None:
        self._routes[request.role].store.keep_overflow(self.key(request), error)

    async def cancel(self) -> None:
        """Give up the requests that are still in flight. A later round that needs one sends it again."""
        for task in self._asked.values():
            task.cancel()
        await asyncio.gather(*self._asked.values(), return_exceptions=True)
        self._asked = {key: task for key, task in self._asked.items() if not task.cancelled()}

    async def _obtain(self, key: str, request: Request) -> Reply:
        route, traffic = self._routes[request.role], self.traffic[request.role]
        route.require_accepted(request)
        store, shareable = route.store, route.caller.model.shareable
        if reply := store.own(key, request):
            traffic.from_folder += 1
            return reply
        async with route.caller.throttle.slot():
            if self._stopped:
                raise self._stopped
            try:
                # Looked up this late so that what a concurrent run has just stored is found.
                if shareable and (reply := store.shared(key, request)):
                    traffic.from_cache += 1
                    store.keep(key, request, reply, share=False)
                    return reply
                reply = await self._send(key, request)
                traffic.sent += 1
                traffic.audio_seconds += sum(audio.seconds for audio in request.audio)
                store.keep(key, request, reply, share=shareable)
            except RunStopped as stop:
                self._stopped = self._stopped or stop
                raise
        return reply

    async def _send(self, key: str, request: Request) -> Reply:
        try:
            return await self._routes[request.role].caller.call(request)
        except NeedsAudio as error:
            if request.role is not Role.READER or request.audio or request.video:
                raise
            raise CallFailed(f"{error}; give the transcript conditions another model with --text-model") from None


class DryRunDispatcher(Dispatcher):
    """Counts what a run would send, and sends nothing. Its stores must be read-only."""

    async def _send(self, key: str, request: Request) -> Reply:
        # Unlike any other reply, so that the requests built on it count as new too.
        # It cites an interval, so that the requests that mask a citation are counted.
        return Reply(f"{key[:12]}\nAudio: 00:00-00:01\nVideo: 00:00-00:01", turns=(Turn(key[:12]),))
