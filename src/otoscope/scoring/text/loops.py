"""Whether a recogniser got stuck, and wrote one phrase over and over."""

import numpy as np
import regex

_UNIT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]|[\p{L}\p{M}\p{N}]+")
_LONGEST_PHRASE = 100
_FEWEST_REPEATED = 10
"""In words, or characters of a script without spaces."""


def loops(reference: str, heard: str) -> bool:
    """People repeat themselves too, so only what goes beyond the reference counts."""
    repeated = _repeated(heard)
    return repeated >= _FEWEST_REPEATED and repeated - _repeated(reference) >= _FEWEST_REPEATED


def _repeated(text: str) -> int:
    """The length of the longest stretch that only repeats the phrase before it, at least twice."""
    codes: dict[str, int] = {}
    units = np.array([codes.setdefault(unit, len(codes)) for unit in _UNIT.findall(text.casefold())])
    longest = 0
    if len(units) - len(codes) >= _FEWEST_REPEATED:
        for period in range(1, min(_LONGEST_PHRASE, len(units) // 3) + 1):
            breaks = np.flatnonzero(np.concatenate(([True], units[period:] != units[:-period], [True])))
            if (run := int(np.diff(breaks).max()) - 1) >= 2 * period:
                longest = max(longest, run)
    return longest
