"""Keeping the replies of two models out of one run, where a name does not tell them apart.

Two things show a change: the version that a server names, and other replies to requests that were answered before.
A command that shares no request with the earlier ones cannot compare, so its replies begin a new series in the
journal. A command that uses several series compares with each, and then joins them.
"""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil

from rapidfuzz.distance import Indel

from otoscope.core.errors import CallFailed, RunStopped
from otoscope.core.request import Reply, Request
from otoscope.runs.store import Kept, Store
from otoscope.scoring.text.thinking import without_thinking

_FEW, _MOST = 4, 8
"""Stored requests that are asked again: at first, and once one of those has had another reply."""
_SHORT = 20
"""Words. Greedy decoding on a GPU may word a longer reply differently from one batch to the next."""
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w")

Send = Callable[[Request], Awaitable[Reply]]


@dataclass(frozen=True)
class _Answered:
    request: Request
    reply: Reply


class SameModel:
    """Watches one model's replies in one journal, and raises `RunStopped` where they would come from two models."""

    def __init__(self, name: str, store: Store, *, revision_known: bool, always_samples: bool) -> None:
        self.asked_again = 0
        self._name, self._store, self._revision_known = name, store, revision_known
        self._always_samples = always_samples
        self._served_by: str | None = None
        self._stored: dict[int, dict[str, _Answered]] = defaultdict(dict)
        self._confirming: asyncio.Task[None] | None = None
        self._series = 0 if revision_known else None

    def expect(self, key: str, request: Request, kept: Kept) -> None:
        """Note a stored reply that the command is going to use."""
        self._served_by = self._served_by or kept.reply.served_by
        if not self._revision_known:
            self._stored[kept.series][key] = _Answered(request, kept.reply)

    @property
    def spans_series(self) -> bool:
        return len(self._stored) > 1

    def require_same_version(self, reply: Reply) -> None:
        self._served_by = self._served_by or reply.served_by
        if reply.served_by and reply.served_by != self._served_by:
            raise self._changed(f"some replies were served by {self._served_by} and others by {reply.served_by}")

    async def confirm(self, send: Send) -> int:
        """Compare the model with its stored replies, once. Returns the series of its new replies."""
        if self._series is None and self._stored:
            self._confirming = self._confirming or asyncio.create_task(self._compare_all(send))
            await asyncio.shield(self._confirming)
        if self._series is None:
            self._series = self._store.join(self._stored.keys())
        return self._series

    async def cancel(self) -> None:
        if self._confirming and self._confirming.cancel():
            await asyncio.gather(self._confirming, return_exceptions=True)
            self._confirming = None

    async def _compare_all(self, send: Send) -> None:
        for stored in list(self._stored.values()):
            await self._compare(_most_telling(stored), send)

    async def _compare(self, stored: Sequence[_Answered], send: Send) -> None:
        compared, differing, failure = 0, list[tuple[_Answered, Reply]](), None
        for before in stored:
            if compared >= _FEW and not differing:
                return
            try:
                now = await self._ask_again(before.request, send)
            except CallFailed as error:
                failure = error
                continue
            compared += 1
            if not _alike(before.reply, now):
                differing.append((before, now))
        if not compared:
            raise RunStopped(f"{self._name} could not be compared with its stored replies ({failure})")
        # A near tie can fall either way in another batch, and sampling makes that common.
        share = 3 / 4 if self._always_samples or stored[0].request.temperature else 1 / 3
        if len(differing) >= max(min(2, compared), ceil(share * compared)) and await self._repeats(differing, send):
            raise self._changed(f"{len(differing)} of {compared} stored requests, asked again, now get another reply")

    async def _repeats(self, differing: Sequence[tuple[_Answered, Reply]], send: Send) -> bool:
        """Whether it keeps to its new replies. If not, it varies by itself, and a difference shows nothing."""
        for before, now in [*differing, *differing]:
            with suppress(CallFailed):
                if not _alike(now, await self._ask_again(before.request, send)):
                    return False
        return True

    async def _ask_again(self, request: Request, send: Send) -> Reply:
        self.asked_again += 1
        self.require_same_version(reply := await send(request))
        if reply.is_empty:
            raise CallFailed("its replies are empty now")
        return reply

    def _changed(self, evidence: str) -> RunStopped:
        new = "a new --out and --revision" if self._revision_known else "a new --out"
        afresh = self._store.journal and not self._revision_known
        return RunStopped(
            f"the model behind {self._name} has changed: {evidence}. One run holds one model, so bring the earlier "
            f"one back or choose {new}" + (f"; moving {self._store.journal} away also starts afresh" if afresh else "")
        )


def _most_telling(stored: dict[str, _Answered]) -> list[_Answered]:
    """Unlike replies first, so that a model that now always says one thing cannot pass; among them, short ones."""
    seen, ranks = Counter[tuple[str, ...]](), {}
    for key in sorted(stored):
        words = _words(stored[key].reply)
        ranks[key] = seen[words], len(words) > _SHORT
        seen[words] += 1
    return [stored[key] for key in sorted(ranks, key=ranks.__getitem__)[:_MOST]]


def _alike(first: Reply, second: Reply) -> bool:
    one, other = _words(first), _words(second)
    if min(len(one), len(other)) <= _SHORT:
        return one == other
    return one[:_SHORT] == other[:_SHORT] or Indel.normalized_similarity(one, other) >= 0.5


def _words(reply: Reply) -> tuple[str, ...]:
    said = [without_thinking(reply.text), *(f"{call.name} {call.arguments}" for call in reply.tool_calls)]
    return tuple(_WORD.findall(" ".join(said).casefold()))
