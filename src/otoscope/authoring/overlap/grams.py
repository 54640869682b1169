"""The n-grams of a suite's texts, arranged for looking up millions of hashes a second."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from otoscope.authoring.overlap.tokens import Hashes, Positions, Tokens, fold

_SPARSENESS = 5
"""The sieve has 2 ** this places for each n-gram, so about 3% of a corpus's n-grams get past it."""


@dataclass(frozen=True)
class Text:
    tokens: Tokens
    first: int
    """The number of its first n-gram."""
    count: int


class Grams:
    """Numbers every n-gram of every distinct text. An n-gram that recurs has several numbers."""

    def __init__(self, texts: Iterable[str], size: int) -> None:
        self.size = size
        self.texts: dict[str, Text] = {}
        hashes, total = [np.zeros(0, np.uint64)], 0
        self.longest_token = 0
        for text in dict.fromkeys(texts):
            tokens = Tokens.of(fold(text)[0])
            hashes.append(tokens.hashes(size))
            self.texts[text] = Text(tokens, total, len(hashes[-1]))
            total += len(hashes[-1])
            self.longest_token = max(self.longest_token, int(np.diff(tokens.edges).max(initial=0)))
        self._owners = [text for text in self.texts.values() if text.count]
        self._firsts = np.array([text.first for text in self._owners])

        every = np.concatenate(hashes)
        self._numbers = np.argsort(every, kind="stable")
        self.hashes, starts = np.unique(every[self._numbers], return_index=True)
        self._starts = np.append(starts, total)
        bits = max(16, len(self.hashes).bit_length() + _SPARSENESS)
        self._shift = np.uint64(64 - bits)
        self._sieve = np.zeros(1 << bits, bool)
        self._sieve[self.hashes >> self._shift] = True

    def look_up(self, hashes: Hashes) -> tuple[Positions, Positions]:
        """The positions of those that the suite has too, and where each stands in `self.hashes`."""
        likely = np.flatnonzero(self._sieve.take((hashes >> self._shift).view(np.int64)))
        # In order, a binary search mostly reads what the one before it has just read.
        likely = likely[np.argsort(hashes[likely])]
        slots = np.minimum(np.searchsorted(self.hashes, hashes[likely]), len(self.hashes) - 1)
        equal = self.hashes[slots] == hashes[likely]
        order = np.argsort(likely[equal])
        return likely[equal][order], slots[equal][order]

    def numbers(self, slot: int) -> list[int]:
        """Of the n-grams that have the hash at `slot`."""
        return list(self._numbers[self._starts[slot] : self._starts[slot + 1]].tolist())

    def words(self, number: int) -> tuple[str, ...]:
        text = self._owners[int(np.searchsorted(self._firsts, number, "right")) - 1]
        return text.tokens.words(number - text.first, self.size)
