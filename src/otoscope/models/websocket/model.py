"""A model that is asked over a WebSocket. Each request has a session of its own, so none can hear another."""

import asyncio
import re
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import ClassVar

from otoscope.core.errors import OtoscopeError, TransientFailure
from otoscope.core.request import Reply, Request
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.models.facts import facts_of, overrides
from otoscope.models.http.endpoint import Endpoint, HttpResponse, Refused
from otoscope.models.http.errors import describe
from otoscope.models.http.extra_body import stated
from otoscope.models.http.service import Service
from otoscope.models.tools import ToolNames
from otoscope.models.websocket.session import Connection, Json, Session


class SocketModel(Model):
    takes_extra_body = True
    service: ClassVar[Service]
    statuses: ClassVar[Mapping[str, int]]
    """A close code says little, so words in its reason tell which HTTP status means the same."""
    endpoint: Endpoint
    url: str

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name, self.extra_body, self._timeout = name, options.extra_body, options.timeout
        self.facts = facts_of(self.service.scheme, name)
        self.accepts = self.facts.capabilities()

    @abstractmethod
    async def ask(self, request: Request) -> Reply:
        """Choose the session and its settings, and `converse`."""

    @abstractmethod
    def failure(self, response: HttpResponse) -> OtoscopeError:
        """What the server's error means for the run."""

    def base_url(self, options: ModelOptions) -> str:
        """With `http` for `ws`, as the connection begins."""
        return re.sub(r"^ws(s?)://", r"http\1://", self.service.base_url(options))

    def identity(self) -> Identity:
        identity: Identity = {"model": f"{self.service.scheme}:{self.name}", "endpoint": self.endpoint.address}
        if not self.accepts.takes_temperature:
            identity["temperature"] = "the server's own"
        return identity | overrides(self.service.scheme, self.name) | stated(self.extra_body)

    async def reply(self, request: Request) -> Reply:
        names = ToolNames(request)
        asked = asyncio.run_coroutine_threadsafe(self.ask(names.outgoing(request)), _socket_loop())
        return names.incoming(self.endpoint.redact.joined(await asyncio.wrap_future(asked)))

    async def converse(
        self, session: Callable[[Connection], Session], request: Request, settings: Json, *, real_time: bool
    ) -> Reply:
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._timeout) as deadline, self.endpoint.websocket(self.url) as socket:
                reply = await session(Connection(socket, self.endpoint, deadline, real_time)).run(
                    request, settings, started
                )
                deadline.reschedule(None)
                return reply
        except Refused as refusal:
            raise self.failure(self._as_meant(refusal.response)) from None
        except TimeoutError:
            message = f"no whole reply from {self.endpoint.address} in {self._timeout:g} s; see --timeout"
            raise TransientFailure(message) from None

    def _as_meant(self, response: HttpResponse) -> HttpResponse:
        meant = (status for words, status in self.statuses.items() if re.search(words, describe(response), re.I))
        return replace(response, status=next(meant, response.status)) if response.label else response


@cache
def _socket_loop() -> asyncio.AbstractEventLoop:
    """Sessions have a loop to themselves. The run's own stops to write files, which would count as a model's delay."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="otoscope-sockets", daemon=True).start()
    return loop
