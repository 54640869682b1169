"""Where replies are kept: the run's own journal, and behind it the cache that runs share."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from otoscope.core.errors import RunStopped, TooLong
from otoscope.core.request import Reply, Request
from otoscope.runs.formats.cached import read_cached, write_cached
from otoscope.runs.formats.replies import StoredReply, dump_reply, load_reply, request_settings
from otoscope.storage.cache import Cache
from otoscope.storage.files import write_failure
from otoscope.storage.journal import append_line


class _Overflow(BaseModel):
    message: str
    excess: float | None


class _JournalLine(BaseModel):
    key: str
    reply: StoredReply | None = None
    too_long: _Overflow | None = None


class Store:
    """The journal is JSON Lines, only ever appended to. A line that a crash tore is passed over."""

    def __init__(self, journal: Path | None, cache: Cache | None, *, read_only: bool = False) -> None:
        self._journal, self._cache, self._read_only = journal, cache, read_only
        self._known: dict[str, StoredReply | _Overflow] = {}
        if journal and journal.exists():
            with journal.open("rb") as file:
                for text in file:
                    with suppress(ValidationError):
                        line = _JournalLine.model_validate_json(text)
                        if found := line.reply or line.too_long:
                            self._known[line.key] = found

    def __len__(self) -> int:
        return len(self._known)

    def own(self, key: str, request: Request) -> Reply | None:
        """The reply in the journal. Raises `TooLong` for a request that had to be split before."""
        found = self._known.get(key)
        if isinstance(found, _Overflow):
            raise TooLong(found.message, excess=found.excess)
        return load_reply(request, found) if found else None

    def shared(self, key: str, request: Request) -> Reply | None:
        return read_cached(self._cache, key, request) if self._cache else None

    def keep(self, key: str, request: Request, reply: Reply, *, share: bool) -> None:
        """The reply is on the disk when this returns."""
        if share and self._cache and not self._read_only:
            # The journal is the record. A cache that cannot be written only costs other runs a call.
            with suppress(OSError):
                write_cached(self._cache, key, request, reply)
        stored = dump_reply(request, reply)
        sent = {"role": request.role, "prompt": request.describe(), **request_settings(request)}
        self._append({"key": key, "request": sent, "reply": stored.as_json()})
        self._known[key] = stored

    def keep_overflow(self, key: str, error: TooLong) -> None:
        """Lets a finished run find the parts of a split request again without asking the model."""
        if key not in self._known:
            self._known[key] = overflow = _Overflow(message=str(error), excess=error.excess)
            self._append({"key": key, "too_long": overflow.model_dump()})

    def _append(self, line: object) -> None:
        if self._journal is None or self._read_only:
            return
        try:
            append_line(self._journal, line)
        except OSError as error:
            raise RunStopped(write_failure(self._journal, error)) from None
