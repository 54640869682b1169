"""Running a coroutine from ordinary code, also where an event loop is already running, as in a notebook."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

_POLL = 0.1
T = TypeVar("T")


def drive(work: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C cancels `work`, waits for it to tidy up, and is then raised here."""
    interrupted = threading.Event()

    async def until_interrupted() -> T:
        task = asyncio.create_task(work)
        while not (task.done() or interrupted.is_set()):
            await asyncio.wait([task], timeout=_POLL)
        task.cancel()
        return await task

    with ThreadPoolExecutor(1, "otoscope-run") as thread:
        try:
            future = thread.submit(asyncio.run, until_interrupted())
            while not future.done():
                # A signal that lands on another thread is seen only when this one wakes.
                wait([future], timeout=_POLL)
        finally:
            interrupted.set()
    return future.result()
