"""The four things that a token holder may ask of the server."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from otoscope.core.errors import InputError
from otoscope.report.progress import Progress
from otoscope.sealed.cuts import with_cuts
from otoscope.sealed.edition import Edition, open_edition, vault_in
from otoscope.sealed.protocol import (
    PREFIX,
    REPLY_CHARACTERS,
    REQUEST_BYTES,
    Allowance,
    Receipt,
    Submission,
    WireModel,
)
from otoscope.sealed.submissions import accepted, mark
from otoscope.sealed.tokens import Account, NoSubmissionLeft, TokenStore
from otoscope.sealed.vault import Vault

_UPLOAD_SECONDS = 100
"""A connection that died unnoticed must not keep its token's turn for ever."""


class _Refused(Exception):
    """The only error whose message a client is shown."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class _Opened:
    stamp: tuple[int, int]
    edition: Edition
    vault: Vault
    cuts: dict[str, bytes]

    @classmethod
    def of(cls, stamp: tuple[int, int], folder: Path, passphrase: str) -> "_Opened":
        stored, vault = open_edition(folder, passphrase)
        edition, cuts = with_cuts(stored, vault)
        return cls(stamp, edition, vault, cuts)


class Routes:
    def __init__(self, folder: Path, passphrase: str, log: Progress) -> None:
        self._folder, self._passphrase, self._log = folder, passphrase, log
        self._tokens = TokenStore(folder)
        self._opened = _Opened.of(self._stamp(), folder, passphrase)
        self._reopening = asyncio.Lock()
        self._unopenable: tuple[int, int] | None = None
        self._turns: dict[str, asyncio.Lock] = {}

    @property
    def edition(self) -> Edition:
        return self._opened.edition

    def application(self) -> web.Application:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            try:
                await self._account(request)
                return await handler(request)
            except _Refused as refusal:
                return web.json_response({"error": str(refusal)}, status=refusal.status)
            except (InputError, OSError) as error:
                self._log.say(f"error: {error}")
                return web.json_response({"error": "the server cannot use its files; tell its owner"}, status=503)

        app = web.Application(middlewares=[guard], client_max_size=REQUEST_BYTES)
        app.router.add_get(f"/{PREFIX}/suite", self._suite)
        app.router.add_get(f"/{PREFIX}/allowance", self._allowance)
        app.router.add_get(f"/{PREFIX}/media/{{edition}}/{{name}}", self._media, allow_head=False)
        app.router.add_post(f"/{PREFIX}/submissions", self._submit)
        return app

    async def _suite(self, request: web.Request) -> web.Response:
        return _json((await self._current()).edition.paper)

    async def _allowance(self, request: web.Request) -> web.Response:
        account, edition = await self._account(request), (await self._current()).edition.paper.edition
        paid = {charge.condition for charge in account.charges.values() if charge.edition == edition}
        return _json(Allowance(left=account.left, submitted=tuple(sorted(paid))))

    async def _media(self, request: web.Request) -> web.StreamResponse:
        opened = await self._current(request.match_info["edition"])
        if cuts := opened.cuts.get(request.match_info["name"]):
            return web.Response(body=cuts, headers={"Cache-Control": "no-store"})
        if (part := opened.edition.served.get(request.match_info["name"])) is None:
            raise _Refused(404, "there is no such recording")
        response = web.StreamResponse(headers={"Cache-Control": "no-store", "Content-Length": str(part.size)})
        chunks = opened.vault.read(part)
        try:
            await response.prepare(request)
            while chunk := await asyncio.to_thread(next, chunks, b""):
                await response.write(chunk)
        except (InputError, OSError) as error:
            # The status has gone out, so only a broken connection can tell the client.
            response.force_close()
            if not isinstance(error, ConnectionError):
                self._log.say(f"error: {error}")
        return response

    async def _submit(self, request: web.Request) -> web.Response:
        name = (await self._account(request)).name
        # One at a time for each token, so that no holder can fill the memory or keep the others waiting.
        async with self._turns.setdefault(name, asyncio.Lock()):
            submission = await _read_submission(request)
            edition = (await self._current(submission.edition)).edition
            receipt = await asyncio.to_thread(self._settle, _token(request), submission, edition)
        if receipt.charged:
            self._log.say(f"{name} submitted {submission.condition}; {receipt.left} left")
        return _json(receipt)

    def _settle(self, token: str, submission: Submission, edition: Edition) -> Receipt:
        try:
            submission = accepted(submission, edition.paper)
        except InputError as error:
            raise _Refused(400, str(error)) from None
        try:
            # Paid for before any answer is looked at, so that not even a crash tells anything for free.
            scores, charged, left = self._tokens.charge(token, submission)
        except NoSubmissionLeft:
            raise _Refused(429, "the access token has no submission left; ask the suite's owner for another") from None
        if scores is None:
            self._tokens.keep(token, submission, scores := mark(submission, edition))
        return Receipt(scores=scores, charged=charged, left=left)

    async def _account(self, request: web.Request) -> Account:
        if account := await asyncio.to_thread(self._tokens.account, _token(request)):
            return account
        raise _Refused(
            401, "the access token is unknown or revoked; check OTOSCOPE_TOKEN, or ask the suite's owner for one"
        )

    async def _current(self, expected: str | None = None) -> _Opened:
        """The edition that is in the folder now. An old one is never served, even if the new cannot be opened."""
        async with self._reopening:
            if (stamp := self._stamp()) not in (self._opened.stamp, self._unopenable):
                try:
                    self._opened = await asyncio.to_thread(_Opened.of, stamp, self._folder, self._passphrase)
                    self._log.say(f"Now serving edition {self.edition.paper.edition}")
                except InputError as error:
                    self._unopenable = stamp
                    self._log.say(f"error: {error}, and restart the server")
            if stamp != self._opened.stamp:
                raise _Refused(503, "the server cannot open its new edition; ask its owner to restart it")
        if expected not in (None, now := self.edition.paper.edition):
            raise _Refused(
                409, f"edition {now} has replaced the one that was asked about; run again with another --out"
            )
        return self._opened

    def _stamp(self) -> tuple[int, int]:
        status = vault_in(self._folder).stat()
        return status.st_ino, status.st_mtime_ns


def _token(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


async def _read_submission(request: web.Request) -> Submission:
    try:
        body = await asyncio.wait_for(request.read(), _UPLOAD_SECONDS)
        return await asyncio.to_thread(Submission.model_validate_json, body)
    except web.HTTPRequestEntityTooLarge:
        raise _Refused(413, f"a submission may hold {REQUEST_BYTES // 2**20} MB; send shorter replies") from None
    except (ConnectionError, TimeoutError):
        raise _Refused(400, "the submission was cut short; send it again") from None
    except ValidationError:
        raise _Refused(
            400,
            f"a submission holds an edition, one condition, and replies of up to {REPLY_CHARACTERS:,} characters; "
            "send it with otoscope run",
        ) from None


def _json(message: WireModel) -> web.Response:
    return web.json_response(text=message.model_dump_json(exclude_defaults=True), headers={"Cache-Control": "no-store"})
