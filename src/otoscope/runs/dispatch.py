"""The `Ask` of a run: each distinct request is sent once, and its reply stored as it arrives."""

import asyncio
from collections.abc import Mapping
from dataclasses import astuple, dataclass

from otoscope.core.errors import RunStopped
from otoscope.core.request import Reply, Request, Role
from otoscope.core.transcript import Turn
from otoscope.models.base import Model
from otoscope.runs.retry import Caller
from otoscope.runs.store import Store, request_key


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


class Dispatcher:
    def __init__(self, models: Mapping[Role, Model], store: Store, *, concurrency: int, retries: int) -> None:
        self.store = store
        self.traffic = {role: Traffic() for role in models}
        self.stopped: RunStopped | None = None
        callers = {id(model): Caller(model, concurrency=concurrency, retries=retries) for model in models.values()}
        self._callers = {role: callers[id(model)] for role, model in models.items()}
        self.slots = max((model.slots or 0 for model in models.values()), default=0)
        """The most requests that a model asks to have at once."""
        self._identities = {role: model.identity() for role, model in models.items()}
        # Failures stay here too: a recording that cannot be transcribed is tried once, not for each question.
        self._asked: dict[str, asyncio.Task[Reply]] = {}

    def key(self, request: Request) -> str:
        return request_key(self._identities[request.role], request)

    async def __call__(self, request: Request) -> Reply:
        key = self.key(request)
        if key not in self._asked:
            self._asked[key] = asyncio.create_task(self._obtain(key, request))
        return await asyncio.shield(self._asked[key])

    async def close(self, *, complete: bool) -> None:
        for task in self._asked.values():
            task.cancel()
        await asyncio.gather(*self._asked.values(), return_exceptions=True)
        for caller in set(self._callers.values()):
            await caller.model.close(complete=complete)

    async def _obtain(self, key: str, request: Request) -> Reply:
        traffic, caller = self.traffic[request.role], self._callers[request.role]
        if reply := self.store.own(key):
            traffic.from_folder += 1
            return reply
        async with caller.throttle.slot():
            if self.stopped:
                raise self.stopped
            try:
                # Looked up this late so that what a concurrent run has just stored is found.
                if caller.model.shareable and (reply := self.store.shared(key)):
                    traffic.from_cache += 1
                    self.store.keep(key, request, reply, share=False)
                    return reply
                reply = await self._send(key, request)
                traffic.sent += 1
                traffic.audio_seconds += sum(audio.seconds for audio in request.audio)
                self.store.keep(key, request, reply, share=caller.model.shareable)
            except RunStopped as stop:
                self.stopped = self.stopped or stop
                raise
        return reply

    async def _send(self, key: str, request: Request) -> Reply:
        return await self._callers[request.role].call(request)


class Rehearsal(Dispatcher):
    """Counts what a run would send, and sends nothing. Its store must be read-only."""

    async def _send(self, key: str, request: Request) -> Reply:
        # Unlike any other reply, so that the requests built on it count as new too.
        # It cites an interval, so that the requests that mask a citation are counted.
        return Reply(f"{key[:12]}\nAudio: 00:00-00:01\nVideo: 00:00-00:01", turns=(Turn(key[:12]),))

    async def close(self, *, complete: bool) -> None:
        # Told that the run is complete, a back end would delete what it has uploaded.
        await super().close(complete=False)
