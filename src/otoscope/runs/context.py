"""The models, stores and dispatcher of one command, open for as many rounds of requests as it takes."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from otoscope.core.errors import RunStopped
from otoscope.core.request import Ask, Role
from otoscope.models.base import Model
from otoscope.runs.dispatch import Dispatcher, DryRunDispatcher
from otoscope.runs.kept_models import KeptModels
from otoscope.runs.loop import EventLoop
from otoscope.runs.store import Store
from otoscope.storage.cache import Cache

INTERRUPTED = "interrupted"

T = TypeVar("T")


class CallSettings(Protocol):
    @property
    def concurrency(self) -> int: ...
    @property
    def retries(self) -> int: ...
    @property
    def no_cache(self) -> bool: ...


class RunContext:
    """Within its `with` block, each round may ask more from what the last one showed. No request is sent twice."""

    def __init__(
        self,
        *,
        concurrency: int,
        retries: int,
        no_cache: bool = False,
        dry_run: bool = False,
        kept: KeptModels | None = None,
    ) -> None:
        self.ask = (DryRunDispatcher if dry_run else Dispatcher)(
            concurrency=concurrency, retries=retries, transcripts=kept.transcripts if kept else None
        )
        self.stop: RunStopped | KeyboardInterrupt | None = None
        """What ended a round early. No later round asks anything."""
        self._complete: list[Model] = []
        self._stores: dict[Path | None, Store] = {}
        self._concurrency, self._dry_run = concurrency, dry_run
        self._cache = None if no_cache else Cache.default()
        self._kept, self._loop = kept, kept.loop if kept else EventLoop()

    @classmethod
    def of(cls, settings: CallSettings, kept: KeptModels | None = None) -> Self:
        return cls(concurrency=settings.concurrency, retries=settings.retries, no_cache=settings.no_cache, kept=kept)

    @property
    def stopped(self) -> str | None:
        """Why the work ended early, if it did."""
        if self.stop is None:
            return None
        return INTERRUPTED if isinstance(self.stop, KeyboardInterrupt) else str(self.stop)

    def add(self, models: Mapping[Role, Model], journal: Path | None) -> None:
        """Take charge of `models`, which close with the context or with `kept`. Their replies go to `journal`."""
        if journal not in self._stores:
            self._stores[journal] = Store(journal, self._cache, read_only=self._dry_run)
        self.ask.add(models, self._stores[journal])

    def round(self, jobs: Sequence[Callable[[], Awaitable[T]]], *, replicas: int = 1) -> dict[int, T]:
        """Take the jobs in order, several at once. Returns what each gave by its position, unless a stop came first."""
        queue, results = enumerate(jobs), dict[int, T]()

        async def work() -> None:
            for position, job in queue:
                results[position] = await job()

        async def supervise() -> None:
            # More workers than slots, since those that share a request wait without using one.
            wanted = max([4 * self._concurrency * replicas, *(2 * (model.slots or 0) for model in self.ask.models)])
            workers = [asyncio.create_task(work()) for _ in range(min(len(jobs), wanted))]
            try:
                await asyncio.gather(*workers)
            finally:
                for worker in workers:
                    worker.cancel()
                await self.ask.cancel()
                await asyncio.gather(*workers, return_exceptions=True)

        if jobs and not self.stop:
            self._run(supervise())
        return dict(results)

    def look_ahead(self, jobs: Sequence[Callable[[Ask], Awaitable[object]]]) -> None:
        """Find the stored replies that the jobs will use, and send nothing. The model is later compared with those."""

        async def look_up(job: Callable[[Ask], Awaitable[object]]) -> None:
            # Whatever goes wrong here goes wrong again in the real round, which reports it.
            with suppress(Exception):
                await job(self.ask.stored)

        self.round([partial(look_up, job) for job in jobs])

    def mark_complete(self) -> None:
        """No resume will ask the models added so far again, so they may delete what they uploaded."""
        self._complete = self.ask.models

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        async def close() -> None:
            for model in self.ask.models:
                complete = model in self._complete
                if not (self._kept and self._kept.takes_back(model, complete=complete)):
                    await model.close(complete=complete)

        with nullcontext() if self._kept else closing(self._loop):
            self._run(close())

    def _run(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            self._loop.run(work)
        except RunStopped as stop:
            self.stop = self.stop or stop
        except KeyboardInterrupt as interrupt:
            self.stop = interrupt
