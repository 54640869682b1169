"""Local models that work on several requests in one turn."""

import asyncio
import threading
from abc import abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

from otoscope.core.errors import CallFailed, OtoscopeError, RunStopped
from otoscope.core.request import Reply, Request
from otoscope.models.base import InProcessModel
from otoscope.models.busy import Share
from otoscope.models.lanes import COUNT, LANES

_GATHERING = 0.02
"""Seconds without work after which no more requests are about to come, such as the questions on a new transcript."""

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Job:
    request: Request
    future: Future[Reply] = field(default_factory=Future)


class BatchedModel(InProcessModel):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._waiting: list[Job] = []
        self._taking = threading.Lock()
        self._gatherers: list[asyncio.Task[None]] = []

    @abstractmethod
    def answer_all(self, jobs: Sequence[Job]) -> None:
        """Settle each job's future as soon as its reply is ready, so that it is stored. An error fails the rest."""

    def next_batch(self, waiting: Sequence[Job]) -> list[Job]:
        """At least one of them. The oldest come first."""
        return list(waiting)

    def _prepared(self, jobs: Sequence[Job], prepare: Callable[[Request], T]) -> dict[Job, T]:
        """A job for which `prepare` raises fails alone, and is left out."""
        prepared = {}
        for job in jobs:
            try:
                with self._failing_clearly():
                    prepared[job] = prepare(job.request)
            except OtoscopeError as error:
                job.future.set_exception(error)
        return prepared

    async def reply(self, request: Request) -> Reply:
        await self.loaded()
        job = Job(request)
        with self._taking:
            self._waiting.append(job)
        self._gatherers = [each for each in self._gatherers if not each.done()]
        if len(self._gatherers) < COUNT // self.lanes:
            self._gatherers.append(asyncio.create_task(self._gather()))
        return await asyncio.wrap_future(job.future)

    async def _gather(self) -> None:
        """Other models go first until the batch is full, since their replies lead to more requests for this one."""
        while self._waiting:
            await asyncio.sleep(_GATHERING)
            if len(self._waiting) >= (self.slots or 1) or LANES.has_room(self.lanes, quiet=_GATHERING):
                await self._queue_turn()

    async def _queue_turn(self) -> None:
        try:
            turn = LANES.submit(self._turn, self.lanes)
        except RuntimeError:
            # Python gives its threads no new work at exit, and would wait for these replies for ever.
            while self._waiting:
                for job in self._take():
                    job.future.set_exception(RunStopped("the program is ending"))
        else:
            await asyncio.wrap_future(turn)

    def _take(self) -> list[Job]:
        with self._taking:
            taken = self.next_batch(self._waiting) if self._waiting else []
            self._waiting = [job for job in self._waiting if job not in taken]
        return [job for job in taken if job.future.set_running_or_notify_cancel()]

    def _turn(self) -> None:
        jobs = self._take()
        failure: OtoscopeError = CallFailed(f"{self.name} gave no reply")
        try:
            if jobs:
                with self._failing_clearly(), LANES.clock.timing(Share()):
                    self.answer_all(jobs)
        except OtoscopeError as error:
            failure = error
        finally:
            for job in jobs:
                if not job.future.done():
                    job.future.set_exception(failure)
