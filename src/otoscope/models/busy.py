"""How long a model was busy with each call, when it works on several at once."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from otoscope.core.request import Reply, Request


@dataclass
class Share:
    seconds: float = 0.0

    def noted_in(self, reply: Reply, request: Request) -> Reply:
        """Only sound has a speed against real time. A share that was measured nearer to the model stands."""
        return replace(reply, busy=self.seconds) if request.audio and reply.busy is None else reply


class BusyClock:
    """Divides each moment equally among the calls in progress, so their shares add up to the time that any was."""

    def __init__(self, now: Callable[[], float] = time.perf_counter) -> None:
        self._now, self._lock = now, threading.Lock()
        self._calls, self._read_at, self._reading = 0, 0.0, 0.0

    @contextmanager
    def timing(self, share: Share) -> Iterator[None]:
        start = self._read(then_add=1)
        try:
            yield
        finally:
            share.seconds += self._read(then_add=-1) - start

    def _read(self, then_add: int) -> float:
        """The share so far of a call that had always been in progress."""
        with self._lock:
            now = self._now()
            self._reading += (now - self._read_at) / self._calls if self._calls else 0
            self._read_at, self._calls = now, self._calls + then_add
            return self._reading
