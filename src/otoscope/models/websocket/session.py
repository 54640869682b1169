"""One conversation over one WebSocket: JSON events in both directions, and sound at either pace."""

import asyncio
import json
import time
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import aiohttp

from otoscope.core.audio import RATE, Audio
from otoscope.core.errors import TransientFailure
from otoscope.core.request import EventTimes, Reply, Request
from otoscope.media.encode import resampled
from otoscope.media.wav import read_blocks, to_pcm
from otoscope.models.http.endpoint import Endpoint, Refused
from otoscope.storage.files import from_json

Json = dict[str, Any]

STEP = 0.04
"""Seconds of sound in one event, when it is sent in real time. Otherwise an event holds a second."""
_SHORTEST_CLIP = 0.1
"""Seconds. OpenAI refuses less, so silence makes up the rest."""
_PONG_WAIT, _MOST_SILENCE = 5.0, 10.0
_CLOSE_STATUSES = {1003: 400, 1007: 400, 1008: 400, 1009: 413, 1013: 429}
"""The HTTP status that means the same as a close code. Any other may pass."""


@dataclass
class FirstSeen:
    """When a reply's first text and first sound arrived, by the monotonic clock. A tool call counts as text."""

    text: float | None = None
    audio: float | None = None

    def since(self, start: float) -> EventTimes | None:
        """`None` for a reply that began before `start`, as it did not answer what ended then."""
        text, audio = (at and round(at - start, 4) for at in (self.text, self.audio))
        times = [each for each in (text, audio) if each is not None]
        return EventTimes(text, audio) if times and min(times) >= 0 else None


class Connection(NamedTuple):
    socket: aiohttp.ClientWebSocketResponse
    endpoint: Endpoint
    deadline: asyncio.Timeout
    real_time: bool
    """Whether sound is sent at the pace at which it was spoken."""


class Session(ABC):
    """Events are read and timed as they arrive, and reach `handle` in their order while the session listens."""

    rate: ClassVar[int]
    """Samples a second in the sound that the server takes."""

    def __init__(self, connection: Connection) -> None:
        self._socket, self.endpoint, self._deadline, self.real_time = connection
        self._arrived = asyncio.Queue[tuple[aiohttp.WSMessage, float]]()
        self._pinged, self._paused, self._last_event = False, 0.0, 0.0

    @abstractmethod
    async def converse(self, request: Request, settings: Json) -> Reply:
        """`settings` are those of the session, in the protocol's words."""

    @abstractmethod
    def handle(self, event: Any, at: float) -> None:
        """Note one event from the server, or raise what it means."""

    @abstractmethod
    def sound_event(self, encoded: str) -> Json:
        """What carries some samples, which are in base64."""

    async def run(self, request: Request, settings: Json, started: float) -> Reply:
        reader = asyncio.create_task(self._read())
        try:
            reply = await self.converse(request, settings)
            return replace(reply, latency=self._last_event - started - self._paused)
        finally:
            reader.cancel()
            await asyncio.gather(reader, return_exceptions=True)

    async def send(self, event: Json) -> None:
        # Why the server hung up is among the events that are still to be handled.
        with suppress(ConnectionError):
            await self._socket.send_str(json.dumps(event))

    async def listen(self, until: Callable[[], object] = lambda: False, *, seconds: float | None = None) -> None:
        """Handle events until the condition holds, or the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not until():
                    self._take(*await self._arrived.get())

    async def pause(self, seconds: float) -> None:
        """Listen for that long, which is this client's delay and not the server's."""
        self._allow(seconds)
        await self.listen(seconds=seconds)
        self._paused += seconds

    async def flush(self) -> float:
        """Wait until the server has been handed all that was sent, and return the time. A clock that started sooner
        would count the upload as the model's delay."""
        self._pinged = True
        with suppress(ConnectionError):
            await self._socket.ping()
        await self.listen(lambda: not self._pinged, seconds=_PONG_WAIT)
        return time.monotonic()

    async def encoded(self, clip: Audio) -> str:
        return await asyncio.to_thread(lambda: b64encode(self._pcm(clip)).decode())

    async def play(self, clip: Audio) -> float:
        """Returns the time at which it began."""
        pcm = await asyncio.to_thread(self._pcm, clip)
        self._allow(clip.seconds if self.real_time else 0)
        started, size = time.monotonic(), 2 * round(self.rate * (STEP if self.real_time else 1))
        for first in range(0, len(pcm), size):
            # As from a microphone, a piece leaves once its last sample has been spoken.
            due = started + min(first + size, len(pcm)) / 2 / self.rate
            await self.listen(seconds=due - time.monotonic() if self.real_time else 0)
            await self.send(self.sound_event(b64encode(pcm[first : first + size]).decode()))
        return started

    async def play_silence(self, until: Callable[[], object]) -> None:
        """In real time. More than any VAD waits for would only queue up in a busy server, ahead of the next clip."""
        silence, due = self.sound_event(b64encode(bytes(2 * round(self.rate * STEP))).decode()), time.monotonic()
        last = due + _MOST_SILENCE
        while not until():
            await self.listen(until, seconds=(due := due + STEP) - time.monotonic())
            if due <= last:
                await self.send(silence)

    def _allow(self, seconds: float) -> None:
        if (due := self._deadline.when()) and not self._deadline.expired():
            self._deadline.reschedule(due + seconds)

    def _pcm(self, clip: Audio) -> bytes:
        blocks = read_blocks(clip, 10 * RATE)
        pcm = b"".join(map(to_pcm, blocks if self.rate == RATE else resampled(blocks, RATE, self.rate)))
        return pcm.ljust(2 * round(_SHORTEST_CLIP * self.rate), b"\0")

    async def _read(self) -> None:
        while True:
            message = await self._socket.receive()
            if message.type is aiohttp.WSMsgType.PING:
                with suppress(ConnectionError):
                    await self._socket.pong(message.data)
                continue
            self._arrived.put_nowait((message, time.monotonic()))
            if message.type not in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY, aiohttp.WSMsgType.PONG):
                return

    def _take(self, message: aiohttp.WSMessage, at: float) -> None:
        match message.type:
            case aiohttp.WSMsgType.PONG:
                self._pinged = False
            case aiohttp.WSMsgType.TEXT | aiohttp.WSMsgType.BINARY:
                self._last_event = at
                try:
                    self.handle(from_json(message.data if isinstance(message.data, str) else message.data.decode()), at)
                except ValueError:
                    raise TransientFailure(f"{self.endpoint.address} sent an event that cannot be read") from None
            case aiohttp.WSMsgType.CLOSE if message.extra:
                status, label = _CLOSE_STATUSES.get(message.data, 500), f"the socket closed with code {message.data}"
                raise Refused(self.endpoint.reported(status, message.extra, label))
            case _:
                raise TransientFailure(f"the connection to {self.endpoint.address} broke before the reply ended")
