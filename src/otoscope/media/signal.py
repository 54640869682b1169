"""Sound of any length, worked out a block at a time, so that memory does not grow with it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from otoscope.core.audio import Audio
from otoscope.media.wav import Samples, read_samples

# In samples. Noise is drawn a block at a time, so other sizes would give other noise, and stored replies would not fit.
_ONE_BLOCK = 1 << 21
"""131 seconds."""
_BLOCK = 1 << 18


def block_size(length: int) -> int:
    return max(1, length) if length <= _ONE_BLOCK else _BLOCK


class Signal:
    """`make(first, last)` gives those samples, the same ones each time."""

    def __init__(self, length: int, make: Callable[[int, int], Samples]) -> None:
        self._length = length
        # Levels are measured before anything is written. A signal of one block is made only once for all of that.
        self.part = lru_cache(maxsize=1)(make) if length <= _ONE_BLOCK else make

    @classmethod
    def of(cls, sound: Audio | Samples) -> "Signal":
        if not isinstance(sound, Audio):
            return cls(len(sound), lambda first, last: sound[first:last])
        start = sound.first
        return cls(
            sound.last - start, lambda first, last: read_samples(replace(sound, first=start + first, last=start + last))
        )

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Samples]:
        return (self.part(first, last) for first, last in self.blocks())

    def blocks(self) -> Iterator[tuple[int, int]]:
        size = block_size(len(self))
        return ((first, min(first + size, len(self))) for first in range(0, len(self), size))

    def whole(self) -> Samples:
        return np.concatenate([np.zeros(0, np.float32), *self])

    def scaled(self, gain: float) -> "Signal":
        return Signal(len(self), lambda first, last: self.part(first, last) * np.float32(gain))

    def filtered(self, change: Callable[[Samples], Samples], *, reach: int) -> "Signal":
        """`change` keeps the length, and each of its samples depends on those within `reach`."""

        def make(first: int, last: int) -> Samples:
            start = max(0, first - reach)
            return change(self.part(start, min(len(self), last + reach)))[first - start : last - start]

        return Signal(len(self), make)

    def looped(self, start: int, length: int) -> "Signal":
        """`length` samples from `start` on, and round again at the end."""

        def make(first: int, last: int) -> Samples:
            at, count = (start + first) % len(self), min(last - first, len(self))
            head = self.part(at, min(len(self), at + count))
            return np.resize(np.concatenate([head, self.part(0, count - len(head))]), last - first)

        return Signal(length, make)

    def reversed(self) -> "Signal":
        return Signal(len(self), lambda first, last: self.part(len(self) - last, len(self) - first)[::-1])
