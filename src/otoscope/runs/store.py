"""Where replies are kept: the run's own journal, and behind it the cache that runs share."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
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
    key: str = ""
    reply: StoredReply | None = None
    too_long: _Overflow | None = None
    cached_at: str | None = None
    series: int = 0
    same_series: list[int] = []


@dataclass(frozen=True)
class Kept:
    """A stored reply."""

    reply: Reply
    cached_at: str | None = None
    """When another run stored it, if it came from the cache."""
    series: int = 0
    """One model's replies in one series are known to come from the same weights. See `runs/same_model.py`."""


class Store:
    """The journal is JSON Lines, only ever appended to. A line that a crash tore is passed over.

    An empty reply is written to the journal, as the record of what came, but is never given out again.
    """

    def __init__(self, journal: Path | None, cache: Cache | None, *, read_only: bool = False) -> None:
        self.journal, self._cache, self._read_only = journal, cache, read_only
        self._known: dict[str, _JournalLine] = {}
        self._joined_to: dict[int, int] = {}
        if journal and journal.exists():
            with journal.open("rb") as file:
                for text in file:
                    with suppress(ValidationError):
                        self._note(_JournalLine.model_validate_json(text))
        self._unused_series = count(max([0, *(line.series for line in self._known.values()), *self._joined_to]) + 1)
        self._was_new = not self._known

    def __len__(self) -> int:
        return len(self._known)

    def own(self, key: str, request: Request) -> Kept | None:
        """The reply in the journal. Raises `TooLong` for a request that had to be split before."""
        line = self._known.get(key)
        if line and line.too_long:
            raise TooLong(line.too_long.message, excess=line.too_long.excess)
        if not (line and line.reply) or (reply := load_reply(request, line.reply)).is_empty:
            return None
        series = line.series
        while series in self._joined_to:
            series = self._joined_to[series]
        return Kept(reply, line.cached_at, series)

    def shared(self, key: str, request: Request) -> Kept | None:
        found = read_cached(self._cache, key, request) if self._cache else None
        return Kept(*found) if found and not found[0].is_empty else None

    def keep(self, key: str, request: Request, kept: Kept, *, share: bool) -> None:
        """The reply is on the disk when this returns."""
        if share and self._cache and not self._read_only and not kept.reply.is_empty:
            # The journal is the record. A cache that cannot be written only costs other runs a call.
            with suppress(OSError):
                write_cached(self._cache, key, request, kept.reply)
        stored = dump_reply(request, kept.reply)
        sent = {"role": request.role, "prompt": request.describe(), **request_settings(request)}
        origin = {name: value for name, value in (("cached_at", kept.cached_at), ("series", kept.series)) if value}
        self._append({"key": key, "request": sent, "reply": stored.as_json(), **origin})
        self._note(_JournalLine(key=key, reply=stored, cached_at=kept.cached_at, series=kept.series))

    def keep_overflow(self, key: str, error: TooLong) -> None:
        """Lets a finished run find the parts of a split request again without asking the model."""
        if not (key in self._known and self._known[key].too_long):
            overflow = _Overflow(message=str(error), excess=error.excess)
            self._append({"key": key, "too_long": overflow.model_dump()})
            self._note(_JournalLine(key=key, too_long=overflow))

    def join(self, series: Collection[int]) -> int:
        """The series for new replies from the weights that gave all of `series`. With none, it is a new one."""
        if not series:
            return 0 if self._was_new else next(self._unused_series)
        if len(series) > 1:
            self._append({"same_series": sorted(series)})
            self._note(_JournalLine(same_series=sorted(series)))
        return min(series)

    def _note(self, line: _JournalLine) -> None:
        if line.reply or line.too_long:
            self._known[line.key] = line
        self._joined_to |= {later: line.same_series[0] for later in line.same_series if later > line.same_series[0]}

    def _append(self, line: object) -> None:
        if self.journal is None or self._read_only:
            return
        try:
            append_line(self.journal, line)
        except OSError as error:
            raise RunStopped(write_failure(self.journal, error)) from None
