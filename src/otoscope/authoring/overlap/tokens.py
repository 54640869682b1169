"""Text as tokens and n-gram hashes, with no Python loop over characters or words.

A token is a Chinese character, or a run of other letters and digits. Each character is folded by a table.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
import opencc
from numpy.typing import NDArray

from otoscope.core.language import HAN

VERSION = 2
"""Raise it with any change to what counts as equal."""

Codes = NDArray[np.uint32]
"""Folded characters. 0 parts tokens."""
Hashes = NDArray[np.uint64]
Positions = NDArray[np.intp]

_ALONE = 1 << 21
"""Added to the code of a character that is a token by itself."""
_IGNORED = 1 << 22
# Apostrophes, soft hyphens, zero-width characters and Latin accents neither part a word nor count in it.
_UNSEEN = re.compile("['‘’ʼ＇\u00ad\u200b-\u200d\u2060\ufeff\u0300-\u036f\ufe00-\ufe0f]")
_LAST_LETTER = 0x323AF
# Odd, so that they have inverses modulo 2 ** 64.
_CHARACTER_BASE, _TOKEN_BASE = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F


def fold(text: str) -> tuple[Codes, Positions]:
    """The codes of `text`, and the positions in it of the characters that were ignored."""
    codes = _table().take(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32))
    ignored = codes == _IGNORED
    dropped = np.flatnonzero(ignored)
    return (codes[~ignored] if len(dropped) else codes), dropped


def is_letter(codes: Codes) -> NDArray[np.bool_]:
    """Whether each joins its like into a word."""
    return np.asarray((codes != 0) & (codes < _ALONE))


@dataclass(frozen=True)
class Tokens:
    codes: Codes
    edges: Positions
    """Where each token starts, and lastly the number of codes."""

    @classmethod
    def of(cls, codes: Codes) -> "Tokens":
        letters = is_letter(codes)
        starts = np.append(codes != 0, True)
        starts[1:-1] &= ~(letters[1:] & letters[:-1])
        return cls(codes, np.flatnonzero(starts))

    def __len__(self) -> int:
        return len(self.edges) - 1

    def hashes(self, size: int) -> Hashes:
        """One for each run of `size` tokens. Unequal runs may share one, so a match needs `words` to confirm it."""
        if len(self) < size:
            return np.zeros(0, np.uint64)
        # The gap after a token is zeros, which add nothing to its sum.
        sums, inverses = _running_sums(self.codes, _CHARACTER_BASE)
        tokens = np.diff(sums.take(self.edges)) * inverses.take(self.edges[:-1])
        sums, inverses = _running_sums(tokens, _TOKEN_BASE)
        return (sums[size:] - sums[:-size]) * inverses[: len(tokens) - size + 1]

    def token(self, position: int) -> Codes:
        padded = self.codes[self.edges[position] : self.edges[position + 1]]
        return padded[: np.count_nonzero(padded)]

    def words(self, first: int, count: int) -> tuple[str, ...]:
        edges = self.edges[first : first + count + 1]
        text = (self.codes[edges[0] : edges[-1]] & np.uint32(_ALONE - 1)).tobytes().decode("utf-32-le")
        bounds = (edges - edges[0]).tolist()
        return tuple(text[bounds[at] : bounds[at + 1]].rstrip("\0") for at in range(count))


def _running_sums(values: Codes | Hashes, base: int) -> tuple[Hashes, Hashes]:
    """Sums of values[i] * base ** i. A difference of two, times the inverse power at its start, hashes that stretch."""
    powers, inverses = _powers(base, len(values).bit_length())
    sums = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values * powers[: len(values)], out=sums[1:])
    return sums, inverses


@cache
def _powers(base: int, bits: int) -> tuple[Hashes, Hashes]:
    forward, back = (np.full(1 << bits, each, np.uint64) for each in (base, pow(base, -1, 1 << 64)))
    return forward.cumprod(), back.cumprod()


@cache
def _table() -> Codes:
    table = np.zeros(0x110000, np.uint32)
    han, chinese = re.compile(f"[{HAN}]"), {}
    for point in range(_LAST_LETTER + 1):
        character = chr(point)
        if _UNSEEN.match(character):
            table[point] = _IGNORED
        elif han.match(character) or unicodedata.category(character)[0] in "LMN":
            plain = _plain(character)
            if han.match(plain):
                chinese[point] = plain
            else:
                table[point] = ord(plain)
    # A line each, so that no character's neighbours decide how it is simplified.
    simplified = opencc.OpenCC("t2s").convert("\n".join(chinese.values())).split("\n")
    table[list(chinese)] = [ord(character[0]) + _ALONE for character in simplified]
    return table


def _plain(character: str) -> str:
    """In lower case, at normal width and without a Latin accent, as far as that is still one character."""
    for form in (_UNSEEN.sub("", unicodedata.normalize("NFKD", character)).casefold(), character.lower()):
        if len(form) == 1 and unicodedata.category(form)[0] in "LMN":
            return form
    return character
