"""The thread on which the user's plain functions run. One that hangs is left behind, and does not keep the process."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_Calls = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]


class Overdue(BaseException):
    """A call took too long. It is no `Exception`, so that the user's own retries do not swallow it."""


class _UserThread:
    """It takes one call at a time, and lasts from run to run, since a model may keep state for its thread."""

    def __init__(self) -> None:
        self._running: tuple[threading.Thread, _Calls] | None = None

    def call(self, work: Callable[[], T], seconds: float) -> T:
        thread, calls = self._running = self._running or _start()
        result = Future[T]()
        calls.put((work, result))
        if wait([result], timeout=min(seconds, threading.TIMEOUT_MAX)).done:
            return result.result()
        self._running = None
        calls.put(None)
        # A thread cannot be killed. This ends the call at its next line of Python, so it cannot disturb the next.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Overdue))
        raise Overdue


def _start() -> tuple[threading.Thread, _Calls]:
    calls = _Calls()
    thread = threading.Thread(target=_work_through, args=(calls,), name="otoscope-user", daemon=True)
    thread.start()
    return thread, calls


def _work_through(calls: _Calls) -> None:
    for work, result in iter(calls.get, None):
        try:
            result.set_result(work())
        except BaseException as error:  # noqa: BLE001 - the caller gets it
            result.set_exception(error)
        # Or the last model would be held in memory after its run.
        del work, result


USER_THREAD = _UserThread()
