"""One HTTP attempt against the address that the user named, with its key kept out of all that comes back."""

import asyncio
import io
import ipaddress
import json
import math
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode, urlsplit, urlunsplit
from urllib.request import getproxies, proxy_bypass

from yarl import URL

from otoscope.core.errors import InputError, RunStopped, TransientFailure, Unreachable
from otoscope.models.http.json_body import JsonBody
from otoscope.models.http.secrets import Redactor, is_secret, secrets_in
from otoscope.storage.files import from_json

if TYPE_CHECKING:
    import aiohttp  # Slow to import, and a finished run sends nothing.

_LARGEST_RESPONSE = 64 * 2**20
_QUICK_TO_ENCODE = 8 * 2**20
"""Bytes. Most bodies find their files encoded already, and handing each to a thread would cost more than it spares."""
_CLOSING = 1.0
"""Seconds that a server has to agree to close a WebSocket."""


@dataclass(frozen=True)
class HttpResponse:
    status: int
    headers: Mapping[str, str]
    """With lower-case names."""
    text: str
    seconds: float | None = None
    """That the call took."""
    content: bytes = field(default=b"", repr=False)
    """The body as it came, for sound. Unlike `text` it may hold the key."""
    sent_key: bool = True
    redact: Callable[[str], str] = field(default=str, repr=False, compare=False)
    """For an error that came with status 200, since `text` then keeps what a reply may rightly hold."""
    label: str | None = None
    """What a message calls it, where `status` is not the server's own."""

    def json(self) -> Any:
        """The parsed body, or `None` if it is not JSON."""
        try:
            return from_json(self.text)
        except ValueError:
            return None

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait."""
        for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
            if value := self.headers.get(name):
                try:
                    seconds = float(value) * scale
                except ValueError:
                    try:
                        seconds = parsedate_to_datetime(value).timestamp() - time.time()
                    except ValueError:
                        continue
                if math.isfinite(seconds):
                    return max(0.0, seconds)
        return None


class Refused(Exception):
    """A WebSocket's server reported an error. The back end judges what that means for the run."""

    def __init__(self, response: HttpResponse) -> None:
        self.response = response


class Endpoint:
    def __init__(
        self, base_url: str, key: str | None, headers: Mapping[str, str], timeout: float, in_body: Iterable[str] = ()
    ) -> None:
        """`in_body` is text in the requests that may be secret, and that an error may echo."""
        try:
            self._url = urlsplit(base_url.strip())
            valid = self._url.scheme in ("http", "https") and bool(self._url.hostname) and self._url.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise InputError("the base URL must look like http://HOST:PORT/v1")
        if key and not (key.isascii() and key.isprintable()):
            raise InputError("the API key holds characters that no key has; copy it again")
        if self._url.username and "Authorization" in headers:
            raise InputError("the base URL holds a user name and an API key is set too; use one of them")
        public = urlencode([(name, value) for name, value in parse_qsl(self._url.query) if not is_secret(name, value)])
        host = self._url.netloc.rpartition("@")[2]
        self.address = urlunsplit((self._url.scheme, host, self._url.path.rstrip("/"), public, ""))
        """The base URL without a password or key, safe to store and print."""
        secrets = [*filter(None, [key]), *secrets_in(self._url)]
        self.redact, self._has_key = Redactor(secrets, errors_only=in_body), bool(secrets)
        self._headers, self._timeout = headers, timeout
        self._session: aiohttp.ClientSession | None = None

    def url(self, path: str) -> str:
        return urlunsplit(self._url._replace(path=f"{self._url.path.rstrip('/')}/{path}"))

    def owns(self, url: str) -> bool:
        """Whether a URL that the server named has the scheme, host and port that the user named."""
        try:
            # Read by the parser that would make the connection, since parsers disagree on odd URLs.
            theirs, ours = URL(url), URL(self.address)
            return (theirs.scheme, theirs.host, theirs.port) == (ours.scheme, ours.host, ours.port)
        except ValueError:
            return False

    async def send(
        self, method: str, url: str, body: Any = None, headers: Mapping[str, str] | None = None
    ) -> HttpResponse:
        """`body` is bytes, an iterator of them or an `aiohttp.FormData`. Only no answer at all raises."""
        self._session = self._session or self._new_session(self._timeout)
        # Not among the session's headers, which aiohttp also shows to a proxy, in clear.
        headers = {**self._headers, **(headers or {})}
        # aiohttp writes bytes in one piece, which holds up the event loop, and a file in many.
        data = io.BytesIO(body) if isinstance(body, bytes) else body
        started = time.monotonic()
        with self._failing_clearly():
            # A redirect would carry the recording to an address that the user did not name.
            async with self._session.request(method, url, data=data, headers=headers, allow_redirects=False) as answer:
                return replace(await self._read(answer), seconds=time.monotonic() - started)

    @asynccontextmanager
    async def websocket(self, url: str) -> AsyncIterator["aiohttp.ClientWebSocketResponse"]:
        """Raises `Refused` for any other answer. The caller limits the block's time, and answers pings."""
        import aiohttp

        async def require_upgrade(_session: object, _context: object, seen: Any) -> None:
            # Left to itself, aiohttp would follow a redirect, and discard what a refusal says.
            if seen.response.status != 101:
                raise Refused(await self._read(seen.response))

        trace = aiohttp.TraceConfig()
        trace.on_request_redirect.append(require_upgrade)
        trace.on_request_end.append(require_upgrade)
        with self._failing_clearly():
            async with self._new_session(None, trace) as session:
                socket = await session.ws_connect(
                    url, headers=self._headers, autoping=False, max_msg_size=_LARGEST_RESPONSE
                )
                try:
                    yield socket
                finally:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(socket.close(), _CLOSING)

    def reported(self, status: int, error: object, label: str) -> HttpResponse:
        """An error from within a stream, as the response that would mean the same."""
        text = self.redact(json.dumps({"error": error}))
        return HttpResponse(status, {}, text, sent_key=self._has_key, redact=self.redact, label=label)

    async def post_json(self, path: str, body: JsonBody) -> HttpResponse:
        pieces = await asyncio.to_thread(body.pieces) if body.size > _QUICK_TO_ENCODE else body.pieces()
        headers = {"Content-Type": "application/json", "Content-Length": str(body.size)}
        return await self.send("POST", self.url(path), _one_by_one(pieces), headers)

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    def _new_session(self, total: float | None, *traces: "aiohttp.TraceConfig") -> "aiohttp.ClientSession":
        import aiohttp

        return aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=total, sock_connect=min(self._timeout, 15)),
            connector=aiohttp.TCPConnector(limit=0),
            proxy=self._proxy(),
            trace_configs=list(traces),
        )

    async def _read(self, answer: "aiohttp.ClientResponse") -> HttpResponse:
        content = bytearray()
        async for chunk in answer.content.iter_any():
            content += chunk
            if len(content) > _LARGEST_RESPONSE:
                raise TransientFailure(f"{self.address} sent a response of over 64 MB")
        received = {name.lower(): value for name, value in answer.headers.items()}
        text = self.redact(content.decode("utf-8", "replace"), succeeded=answer.status == 200)
        return HttpResponse(answer.status, received, text, None, bytes(content), self._has_key, self.redact)

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        import aiohttp

        from otoscope.models.http.tls import tls_failure

        try:
            yield
        except aiohttp.ClientSSLError as error:
            raise RunStopped(self.redact(tls_failure(self.address, error))) from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            raise Unreachable(
                f"cannot connect to {self.address}; check the address and that the server is up"
            ) from None
        except TimeoutError:
            raise TransientFailure(f"no reply from {self.address} in {self._timeout:g} s; see --timeout") from None
        except (aiohttp.ClientError, OSError) as error:
            raise TransientFailure(f"the connection to {self.address} broke ({type(error).__name__})") from None

    def _proxy(self) -> str | None:
        host = self._url.hostname or ""
        try:
            loopback = ipaddress.ip_address(host).is_loopback
        except ValueError:
            loopback = host == "localhost"
        return None if loopback or proxy_bypass(host) else getproxies().get(self._url.scheme)


async def _one_by_one(pieces: Iterable[bytes]) -> AsyncIterator[bytes]:
    for piece in pieces:
        yield piece
