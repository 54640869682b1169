"""The decoding that a suite's check would do, as pieces of work that a node can take.

A node leaves its results in the driver's cache, under the keys that the check then looks up. So the check is the
same code under every executor, and a file that a node could not decode is reported by the check in its usual words.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from otoscope.core.item import Item
from otoscope.media.container import Undecodable
from otoscope.media.decode import decode
from otoscope.media.frames import prepare_frames
from otoscope.storage.cache import Cache, Shelf


class _NotCached(Exception):
    pass


class _LookupOnlyCache(Cache):
    """Ends a preparation at the point where it finds that it has work to do."""

    def read(self, shelf: Shelf, key: str) -> Any:
        if (entry := super().read(shelf, key)) is None:
            raise _NotCached
        return entry


@dataclass(frozen=True)
class Preparation:
    path: Path
    sound: bool
    pictures: bool
    split_channels: bool

    def carry_out(self, cache: Cache) -> None:
        if self.sound:
            with suppress(Undecodable):
                decode(self.path, cache, split_channels=self.split_channels)
        if self.pictures:
            with suppress(Undecodable):
                prepare_frames(self.path, cache)

    def is_needed(self, cache: Cache) -> bool:
        """Not for a file that is cached, missing, or a WAV in the form that models are sent."""
        try:
            self.carry_out(_LookupOnlyCache(cache.root))
        except _NotCached:
            return True
        return False


def preparations(items: Iterable[Item], *, pictures: bool, split_channels: bool) -> list[Preparation]:
    """One for each file, so that a video travels once for its sound and its picture."""
    files = [(item.audio or item.video, item.video if pictures else None) for item in items]
    heard, seen = {sound for sound, _ in files}, {picture for _, picture in files}
    paths = dict.fromkeys(path for pair in files for path in pair if path)
    return [Preparation(path, path in heard, path in seen, split_channels) for path in paths]
