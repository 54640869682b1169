"""The tokens of a sealed suite and what each has spent, in one file that every process changes under a lock."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from otoscope.core.errors import InputError
from otoscope.sealed.protocol import Scores, Submission
from otoscope.storage.files import digest_of, replacing, sync_folder
from otoscope.storage.locks import locked


class Charge(BaseModel):
    edition: str
    condition: str
    at: datetime
    scores: Scores | None = None


class Account(BaseModel):
    name: str
    cap: int
    revoked: bool = False
    charges: dict[str, Charge] = {}
    """By the hash of the submission."""

    @property
    def left(self) -> int:
        return max(0, self.cap - len(self.charges))


class _Book(BaseModel):
    format: Literal[1] = 1
    accounts: dict[str, Account] = {}
    """By the SHA-256 of the token, which is random and long enough to need no slow hash."""


class NoSubmissionLeft(Exception):
    """The token has no submission left."""


class TokenStore:
    def __init__(self, sealed: Path) -> None:
        self._path = sealed / "tokens.json"

    def accounts(self) -> list[Account]:
        return list(self._read().accounts.values())

    def account(self, token: str) -> Account | None:
        """Read afresh, so that a revocation holds from the next request."""
        found = self._read().accounts.get(_hashed(token))
        return None if found is None or found.revoked else found

    def issue(self, name: str, cap: int) -> str:
        if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
            raise InputError("name an access token with up to 64 letters, digits and . @ - _")
        if cap < 1:
            raise InputError("--submissions must be 1 or more")
        token = f"otoscope_{secrets.token_hex(24)}"
        with self._changing() as book:
            if any(account.name == name for account in book.accounts.values()):
                raise InputError(f"an access token named {name} was issued before; choose another name")
            book.accounts[_hashed(token)] = Account(name=name, cap=cap)
        return token

    def revoke(self, name: str) -> None:
        with self._changing() as book:
            named = [account for account in book.accounts.values() if account.name == name]
            if not named:
                raise InputError("no access token has that name; --tokens lists them")
            named[0].revoked = True

    def charge(self, token: str, submission: Submission) -> tuple[Scores | None, bool, int]:
        """Returns the scores that it was given before, whether it cost a submission, and how many are left."""
        key = _key(submission)
        with self._changing() as book:
            account = book.accounts[_hashed(token)]
            if new := key not in account.charges:
                if account.revoked or not account.left:
                    raise NoSubmissionLeft
                now = datetime.now(UTC)
                account.charges[key] = Charge(edition=submission.edition, condition=submission.condition, at=now)
            return account.charges[key].scores, new, account.left

    def keep(self, token: str, submission: Submission, scores: Scores) -> None:
        with self._changing() as book:
            book.accounts[_hashed(token)].charges[_key(submission)].scores = scores

    def _read(self) -> _Book:
        try:
            return _Book.model_validate_json(self._path.read_bytes())
        except FileNotFoundError:
            return _Book()
        except ValidationError:
            raise InputError(
                f"{self._path} is damaged or from a later version; restore it, or delete it and issue new tokens"
            ) from None

    @contextmanager
    def _changing(self) -> Iterator[_Book]:
        with locked(self._path.with_name(".tokens.lock"), f"writing {self._path}", wait=30):
            book = self._read()
            yield book
            with replacing(self._path) as file:
                file.write(book.model_dump_json(indent=1).encode())
            # A power cut must not undo the rename, and with it a charge. Some file systems cannot sync a folder.
            with suppress(OSError):
                sync_folder(self._path.parent)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()


def _key(submission: Submission) -> str:
    return digest_of(submission.model_dump(mode="json"))
