"""Local models that work on several requests in one turn."""

import asyncio
import time
from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from otoscope.core.errors import CallFailed, OtoscopeError
from otoscope.core.request import Reply, Request
from otoscope.models.base import WORKER, LocalModel

_GATHERING = 0.02
"""Seconds that a turn waits for requests that are about to be made, such as the questions on a new transcript."""


@dataclass(frozen=True)
class Job:
    request: Request
    future: Future[Reply] = field(default_factory=Future)


class BatchedModel(LocalModel):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._waiting: deque[Job] = deque()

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
        WORKER.submit(self._turn)
        return await asyncio.wrap_future(job.future)

    def _turn(self) -> None:
        if not self._waiting:  # an earlier turn took them
            return
        time.sleep(_GATHERING)
        taken = [self._waiting.popleft() for _ in range(len(self._waiting))]
        jobs = [job for job in taken if job.future.set_running_or_notify_cancel()]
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
