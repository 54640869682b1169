"""Running coroutines from ordinary code, also where an event loop is already running, as in a notebook."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from typing import Any, TypeVar

_POLL = 0.1

T = TypeVar("T")


class EventLoop:
    """A loop on a thread of its own. Connections that one coroutine opens serve the next."""

    def __init__(self) -> None:
        self._thread, self._runner = ThreadPoolExecutor(1, "otoscope-run"), asyncio.Runner()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Ctrl-C cancels `work`, waits for it to tidy up, and is then raised here."""
        interrupted = threading.Event()

        async def until_interrupted() -> T:
            task = asyncio.create_task(work)
            while not (task.done() or interrupted.is_set()):
                await asyncio.wait([task], timeout=_POLL)
            task.cancel()
            return await task

        try:
            future = self._thread.submit(self._runner.run, until_interrupted())
            while not future.done():
                # A signal that lands on another thread is seen only when this one wakes.
                wait([future], timeout=_POLL)
        except BaseException:
            interrupted.set()
            # The thread takes this up only once `work` has ended.
            self._thread.submit(lambda: None).result()
            raise
        return future.result()

    def close(self) -> None:
        self._thread.submit(self._runner.close)
        self._thread.shutdown()


def drive(work: Coroutine[Any, Any, T]) -> T:
    """Run one coroutine on a loop of its own."""
    with closing(EventLoop()) as loop:
        return loop.run(work)
