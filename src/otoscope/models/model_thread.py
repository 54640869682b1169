"""The one thread on which local models take turns: each already uses every core, or the whole GPU."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


class _ModelThread:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="otoscope-model")
        self._unfinished: set[Future[Any]] = set()
        self._finished_at = 0.0

    def submit(self, work: Callable[[], T]) -> Future[T]:
        future = self._thread.submit(work)
        self._unfinished.add(future)
        future.add_done_callback(self._finished)
        return future

    def idle_for(self, seconds: float) -> bool:
        return not self._unfinished and time.monotonic() - self._finished_at >= seconds

    def _finished(self, future: Future[Any]) -> None:
        self._finished_at = time.monotonic()
        self._unfinished.discard(future)


MODEL_THREAD = _ModelThread()
