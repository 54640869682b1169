"""Local models that work on several requests in one turn."""

import asyncio
from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from otoscope.core.errors import CallFailed, OtoscopeError, RunStopped
from otoscope.core.request import Reply, Request
from otoscope.models.base import LocalModel
from otoscope.models.model_thread import MODEL_THREAD

_GATHERING = 0.02
"""Seconds without work after which no more requests are about to come, such as the questions on a new transcript."""


@dataclass(frozen=True)
class Job:
    request: Request
    future: Future[Reply] = field(default_factory=Future)


class BatchedModel(LocalModel):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._waiting: deque[Job] = deque()
        self._gatherer: asyncio.Task[None] | None = None

    @abstractmethod
    def answer_all(self, jobs: Sequence[Job]) -> None:
        """Settle each job's future as soon as its reply is ready, so that it is stored. An error fails the rest."""

    def answer_alone(self, job: Job) -> None:
        try:
            self.require_open()
            job.future.set_result(self._work(job.request))
        except OtoscopeError as error:
            job.future.set_exception(error)

    async def reply(self, request: Request) -> Reply:
        job = Job(request)
        self._waiting.append(job)
        if not self._gatherer or self._gatherer.done():
            self._gatherer = asyncio.create_task(self._gather())
        return await asyncio.wrap_future(job.future)

    async def _gather(self) -> None:
        """Other models go first until the batch is full, since their replies lead to more requests for this one."""
        while self._waiting:
            await asyncio.sleep(_GATHERING)
            if len(self._waiting) >= (self.slots or 1) or MODEL_THREAD.idle_for(_GATHERING):
                await self._queue_turn()

    async def _queue_turn(self) -> None:
        try:
            turn = MODEL_THREAD.submit(self._turn)
        except RuntimeError:
            # Python gives its threads no new work at exit, and would wait for these replies for ever.
            for job in self._take():
                job.future.set_exception(RunStopped("the program is ending"))
        else:
            await asyncio.wrap_future(turn)

    def _take(self) -> list[Job]:
        taken = [self._waiting.popleft() for _ in range(len(self._waiting))]
        return [job for job in taken if job.future.set_running_or_notify_cancel()]

    def _turn(self) -> None:
        jobs = self._take()
        failure: OtoscopeError = CallFailed(f"{self.name} gave no reply")
        try:
            if jobs:
                with self._failing_clearly():
                    self._load_once()
                    self.answer_all(jobs)
        except OtoscopeError as error:
            failure = error
        finally:
            for job in jobs:
                if not job.future.done():
                    job.future.set_exception(failure)
