"""Where local models run: two lanes, each with half of the cores.

Much of a small model's work stays on one thread, so two requests side by side end sooner than one after the other.
An engine that can be held to half of the cores takes one lane, beside another request or another model. Any other
model takes both.
"""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from otoscope.models.busy import BusyClock

T = TypeVar("T")
COUNT = 2


def cores() -> int:
    """Those that this process may use. CTranslate2 would take four, however many there are."""
    if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cores_a_lane() -> int:
    return max(1, cores() // COUNT)


class _Lanes:
    def __init__(self) -> None:
        self.clock = BusyClock()
        self._workers = ThreadPoolExecutor(COUNT, thread_name_prefix="otoscope-model")
        self._loader = ThreadPoolExecutor(1, thread_name_prefix="otoscope-loader")
        self._entering, self._free = threading.Lock(), threading.Semaphore(COUNT)
        self._unfinished: dict[Future[Any], int] = {}
        self._finished_at = 0.0

    def submit(self, work: Callable[[], T], lanes: int) -> Future[T]:
        return self._submit(self._workers, work, lanes if cores() >= COUNT else COUNT)

    def load(self, work: Callable[[], T]) -> Future[T]:
        """Loading is mostly one thread's work. Models load one at a time, since transformers changes global state."""
        return self._submit(self._loader, work, 1)

    def has_room(self, lanes: int, *, quiet: float) -> bool:
        """Whether so many lanes are free, and nothing has ended in the last `quiet` seconds."""
        taken = sum(self._unfinished.copy().values())
        return taken + lanes <= COUNT and time.monotonic() - self._finished_at >= quiet

    def _submit(self, threads: ThreadPoolExecutor, work: Callable[[], T], lanes: int) -> Future[T]:
        future = threads.submit(self._run, work, lanes)
        self._unfinished[future] = lanes
        future.add_done_callback(self._finished)
        return future

    def _run(self, work: Callable[[], T], lanes: int) -> T:
        with self._entering:
            for _ in range(lanes):
                self._free.acquire()
        try:
            return work()
        finally:
            self._free.release(lanes)

    def _finished(self, future: Future[Any]) -> None:
        self._finished_at = time.monotonic()
        del self._unfinished[future]


LANES = _Lanes()
