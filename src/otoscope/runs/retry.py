"""The one retry loop, with the limit on requests in flight that it adjusts."""

import asyncio
import random
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from otoscope.core.errors import CallFailed, RateLimited, RunStopped, TransientFailure, Unreachable
from otoscope.core.request import Reply, Request
from otoscope.models.base import Model
from otoscope.models.busy import BusyClock, Share

_FIRST_WAIT, _LONGEST_BACKOFF = 0.25, 8.0
LONGEST_WAIT = 300.0
"""Seconds. A server that asks for more, or fails for this long without one success, stops the run."""
GAVE_UP = "gave up after"
_OUTAGE = 8
"""Requests in a row that use up their retries."""


class Throttle:
    """Admits `limit` requests at once. A rate limit halves it, and each round of successes adds one back.

    They enter in the order in which they came, which keeps a recording's questions together.
    """

    def __init__(self, most: int) -> None:
        self.limit = float(most)
        self._most, self._busy = most, 0
        self._halved_at = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        await self._enter()
        try:
            yield
        finally:
            self._leave()

    async def give_way(self) -> None:
        """For the holder of a slot: queue again if the limit has fallen below the slots held."""
        if self._busy > int(self.limit):
            self._busy -= 1
            try:
                await self._enter()
            except asyncio.CancelledError:
                self._busy += 1
                raise

    async def _enter(self) -> None:
        self._waiting.append(turn := asyncio.get_running_loop().create_future())
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self._leave()
            raise

    def _leave(self) -> None:
        self._busy -= 1
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self._busy < int(self.limit):
            if not (turn := self._waiting.popleft()).cancelled():
                self._busy += 1
                turn.set_result(None)

    def succeeded(self) -> None:
        self.limit = min(self._most, self.limit + 1 / self.limit)

    def rate_limited(self, sent_at: float) -> None:
        # Requests sent before the last halving report the same excess again.
        if sent_at >= self._halved_at:
            self.limit, self._halved_at = max(1.0, self.limit / 2), time.monotonic()


class Caller:
    """Calls one model."""

    def __init__(self, model: Model, *, concurrency: int, retries: int) -> None:
        self.model = model
        self.throttle = Throttle(model.slots or concurrency)
        self.called = False
        self._retries, self._clock = retries, BusyClock()
        self._given_up = 0
        self._failing_since: float | None = None

    async def call(self, request: Request) -> Reply:
        """The caller holds a slot of `throttle`, also through the waits, which eases the load on the server."""
        attempt, share, self.called = 0, Share(), True
        while True:
            sent_at = time.monotonic()
            try:
                with self._clock.timing(share):
                    reply = await self.model.reply(request)
            except SystemExit as exit:
                raise CallFailed(f"the model's code called sys.exit({exit.code!r})") from None
            except TransientFailure as failure:
                if isinstance(failure, RateLimited):
                    self.throttle.rate_limited(sent_at)
                await asyncio.sleep(self._wait_after(failure, attempt, sent_at))
                await self.throttle.give_way()
                attempt += 1
            else:
                self.throttle.succeeded()
                self._given_up, self._failing_since = 0, None
                reply = share.noted_in(reply, request)
                return reply if reply.latency is not None else replace(reply, latency=time.monotonic() - sent_at)

    async def call_in_turn(self, request: Request) -> Reply:
        async with self.throttle.slot():
            return await self.call(request)

    def _wait_after(self, failure: TransientFailure, attempt: int, sent_at: float) -> float:
        """The seconds until the next attempt. Raises if there is to be none."""
        self._failing_since = self._failing_since or time.monotonic()
        if (failure.retry_after or 0) > LONGEST_WAIT:
            raise RunStopped(f"the server asks for a wait of {failure.retry_after:.0f} s ({failure})")
        if sent_at - self._failing_since > LONGEST_WAIT and attempt:
            raise RunStopped(f"no request has succeeded for {LONGEST_WAIT / 60:g} minutes ({failure})")
        if attempt < self._retries:
            backoff = min(_LONGEST_BACKOFF, _FIRST_WAIT * 2 ** min(attempt, 16)) * random.uniform(0.5, 1)
            return max(backoff, failure.retry_after or 0)
        self._given_up += 1
        if isinstance(failure, Unreachable):
            raise RunStopped(str(failure))
        if self._given_up >= _OUTAGE:
            raise RunStopped(f"{_OUTAGE} requests in a row failed, so the server seems to be down ({failure})")
        raise CallFailed(f"{failure} ({GAVE_UP} {attempt + 1} attempt{'s' * bool(attempt)})")
