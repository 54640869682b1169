"""Talking to a sealed suite's server: only to the address that the user named, and trusting nothing that it sends."""

import hashlib
import ipaddress
import os
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar
from urllib.request import getproxies, proxy_bypass

import aiohttp
from pydantic import ValidationError
from yarl import URL

from otoscope.core.errors import InputError, RunStopped
from otoscope.models.http.tls import tls_failure
from otoscope.runs.loop import drive
from otoscope.sealed.protocol import (
    PREFIX,
    REQUEST_BYTES,
    Allowance,
    MediaFile,
    QuestionSet,
    Receipt,
    Submission,
    WireModel,
)
from otoscope.storage.files import file_digest, from_json, replacing, to_json

TOKEN_VARIABLE = "OTOSCOPE_TOKEN"

_LARGEST_MESSAGE = 64 * 2**20
_LONGEST_COMPLAINT = 400
M = TypeVar("M", bound=WireModel)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class SealedClient:
    """A refusal raises `InputError`, and a failure that may pass `RunStopped`."""

    def __init__(self, address: str, timeout: float) -> None:
        url = _parse(address)
        self.address = str(url).rstrip("/")
        self._token, self._timeout = os.environ.get(TOKEN_VARIABLE, "").strip(), timeout
        if not re.fullmatch(r"[\w-]{20,200}", self._token, re.ASCII):
            state = "is not a complete access token" if self._token else "is not set"
            raise InputError(f"{TOKEN_VARIABLE} {state}; set it to the access token that the suite's owner gave you")
        if self._token in address:
            raise InputError(f"the address contains the access token; keep it only in {TOKEN_VARIABLE}")
        local = is_loopback(host := url.host or "")
        if url.scheme == "http" and not local:
            raise InputError(
                f"{self.address} would carry the access token and the recordings unencrypted; "
                "ask the suite's owner for an https address, or reach it at localhost through an SSH tunnel"
            )
        self._proxy = None if local or proxy_bypass(host) else getproxies().get(url.scheme)

    def question_set(self) -> QuestionSet:
        return drive(self._exchange("suite", QuestionSet))

    def allowance(self) -> Allowance:
        return drive(self._exchange("allowance", Allowance))

    def submit(self, submission: Submission) -> Receipt:
        body = to_json(submission.model_dump(mode="json", exclude_defaults=True))
        if len(body) > REQUEST_BYTES:
            raise InputError(
                f"the replies under {submission.condition} pass the {REQUEST_BYTES // 2**20} MB that a submission "
                "may hold; run again with a lower --max-tokens and another --out"
            )
        return drive(self._exchange("submissions", Receipt, body))

    def download(self, edition: str, files: Mapping[str, MediaFile], folder: Path, done: Callable[[], None]) -> None:
        """A file takes its name only once it is whole, so one that is there and sound is never fetched again."""

        async def fetch_all() -> None:
            async with self._session() as session:
                for name, listed in files.items():
                    if not ((path := folder / name).is_file() and file_digest(path) == listed.sha256):
                        await self._fetch(session, f"media/{edition}/{name}", listed, path)
                    done()

        drive(fetch_all())

    async def _fetch(self, session: aiohttp.ClientSession, route: str, listed: MediaFile, path: Path) -> None:
        async with self._request(session, route) as answer:
            with replacing(path, durable=False) as file:
                digest = hashlib.sha256()
                async for chunk in answer.content.iter_any():
                    digest.update(chunk)
                    if file.tell() + len(chunk) > listed.size:
                        break
                    file.write(chunk)
                if (file.tell(), digest.hexdigest()) != (listed.size, listed.sha256):
                    raise RunStopped(f"{self.address} sent a file unlike the one it listed; run the command again")

    async def _exchange(self, route: str, kind: type[M], body: bytes | None = None) -> M:
        async with self._session() as session, self._request(session, route, body) as answer:
            text = await self._text(answer)
        try:
            return kind.model_validate_json(text)
        except ValidationError:
            raise self._foreign() from None

    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(sock_connect=min(self._timeout, 15), sock_read=self._timeout),
            auto_decompress=False,
            proxy=self._proxy,
        )

    @asynccontextmanager
    async def _request(
        self, session: aiohttp.ClientSession, route: str, body: bytes | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        method, url = "POST" if body else "GET", f"{self.address}/{PREFIX}/{route}"
        # Not among the session's headers, which aiohttp also shows to a proxy, in clear.
        headers = {"Authorization": f"Bearer {self._token}", "Accept-Encoding": "identity"}
        try:
            async with session.request(method, url, data=body, headers=headers, allow_redirects=False) as answer:
                if answer.status != 200:
                    raise await self._refusal(answer)
                yield answer
        except aiohttp.ClientSSLError as error:
            raise InputError(tls_failure(self.address, error)) from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            raise RunStopped(f"cannot connect to {self.address}; check the address and that the server is up") from None
        except TimeoutError:
            raise RunStopped(f"no reply from {self.address} in {self._timeout:g} s; see --timeout") from None
        except aiohttp.ClientError:
            raise RunStopped(f"the connection to {self.address} broke; the same command resumes") from None

    async def _refusal(self, answer: aiohttp.ClientResponse) -> Exception:
        if 300 <= answer.status < 400:
            return InputError(f"{self.address} redirects, and no redirect is followed; name the server's own address")
        complaint = None
        with suppress(ValueError, TypeError, KeyError):
            complaint = self._redacted(str(from_json(await self._text(answer))["error"]))[:_LONGEST_COMPLAINT]
        if answer.status >= 500:
            return RunStopped(f"{self.address}: {complaint or f'HTTP {answer.status}; try again later'}")
        return InputError(f"{self.address}: {complaint}") if complaint else self._foreign(f" (HTTP {answer.status})")

    async def _text(self, answer: aiohttp.ClientResponse) -> str:
        content = bytearray()
        async for chunk in answer.content.iter_any():
            content += chunk
            if len(content) > _LARGEST_MESSAGE:
                raise self._foreign()
        return self._redacted(content.decode("utf-8", "replace"))

    def _redacted(self, text: str) -> str:
        return text.replace(self._token, "[redacted]")

    def _foreign(self, detail: str = "") -> InputError:
        return InputError(
            f"{self.address} does not answer as otoscope serve does{detail}; check the address, and that both "
            "sides run the same version. To run a suite file from the web, download it first"
        )


def _parse(address: str) -> URL:
    """The address is never echoed, as a mistyped one may hold the token."""
    with suppress(ValueError):
        url = URL(address.strip())
        if url.user or url.password or url.query_string or url.fragment:
            raise InputError(
                f"a sealed suite's address takes no password or query; the access token goes in {TOKEN_VARIABLE}"
            )
        if url.scheme in ("http", "https") and url.host and url.port:
            return url
    raise InputError("a sealed suite's address must look like https://HOST:PORT")
