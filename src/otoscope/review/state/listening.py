"""What a reviewer has heard. The page reports it, and the clock limits what is believed."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from otoscope.core.errors import InputError
from otoscope.core.item import Evidence, Item
from otoscope.core.span import Span, covered, crop, gaps, support
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of

ENOUGH = 0.9
"""The share of a stretch that must be played: a player starts and stops a little off."""
_FASTEST = 2.2
"""Seconds of a recording a second: the page's top speed, with room for late reports."""
_MOST_CREDIT = 30.0


class NotHeard(InputError):
    def __init__(self) -> None:
        super().__init__("listen first: play the evidence, or the whole recording where there is none")


@dataclass(frozen=True)
class Memory:
    """Keeps what was heard across a restart. It is in the cache, since losing it costs only listening again."""

    cache: Cache
    session: str
    stamp: Callable[[str], object]
    """Changes when a recording's files do."""

    def load(self, recording: str) -> tuple[Span, ...]:
        return tuple(Span(*ends) for ends in self.cache.read(Shelf.MEDIA, self._key(recording)) or ())

    def save(self, recording: str, heard: Iterable[Span]) -> None:
        with suppress(OSError):
            self.cache.write(Shelf.MEDIA, self._key(recording), [[span.start, span.end] for span in heard])

    def _key(self, recording: str) -> str:
        return digest_of(["heard", self.session, recording, self.stamp(recording)])


class Listening:
    def __init__(self, clock: Callable[[], float] = time.monotonic, memory: Memory | None = None) -> None:
        self.clock, self._memory = clock, memory
        self._heard: dict[str, tuple[Span, ...]] = {}
        self._credit: dict[str, tuple[float, float]] = {}
        """For each recording, the seconds that could have been played, and when that was so."""

    def heard(self, recording: str) -> tuple[Span, ...]:
        if recording not in self._heard:
            self._heard[recording] = self._memory.load(recording) if self._memory else ()
        return self._heard[recording]

    def report(self, recording: str, played: Iterable[Span]) -> tuple[Span, ...]:
        """Believe as much of `played` as there has been time for since the recording was opened."""
        now = self.clock()
        credit, then = self._credit.get(recording, (0.0, now))
        credit = min(_MOST_CREDIT, credit + (now - then) * _FASTEST)
        heard = list(self.heard(recording))
        for span in support(played):
            for fresh in gaps(self.heard(recording), span):
                taken = max(0.0, min(credit, fresh.duration))
                heard.append(fresh if taken == fresh.duration else Span(fresh.start, fresh.start + taken))
                credit -= taken
        merged = support(heard)
        if self._memory and merged != self.heard(recording):
            self._memory.save(recording, merged)
        self._credit[recording], self._heard[recording] = (credit, now), merged
        return self.heard(recording)

    def require(self, recording: str, stretches: Iterable[Span]) -> float:
        """The seconds heard in all. Raises `NotHeard` unless each of `stretches` is among them."""
        heard = self.heard(recording)
        if not heard or any(covered(crop(heard, span)) < ENOUGH * span.duration for span in stretches):
            raise NotHeard
        return round(covered(heard), 2)


def to_hear(item: Item | None, marked: Evidence | None, seconds: float) -> Sequence[Span]:
    """The stretches that accepting rests on: of the item as it stands, if it exists, and of new evidence."""
    whole = Span(0, seconds)
    new = crop([*marked.audio, *marked.video] if marked else [], whole)
    if item is None:
        return new or [whole]
    evidence = [*crop([*item.evidence.audio, *item.evidence.video], whole), *new]
    clips = crop([clip.span for clip in item.clips], whole)
    return [*clips, *(evidence or ([] if item.clips_only and clips else [whole]))]
