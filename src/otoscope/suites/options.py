"""An item's options, and which of them its answer names."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from otoscope.core.target import LETTERS
from otoscope.suites.cells import as_list, as_text, unpack

_PREFIXED = re.compile(r"[(（]?([A-Za-z])\s*[.．)）、:：]\s*(\S.*)", re.S)
_LETTER = re.compile(r"[(（]?([A-Za-z])[.．)）]?")


def as_options(value: Any) -> Any:
    """The option texts of a list, a `{"A": ...}` object or a cell, without `A.` prefixes."""
    value = unpack(value)
    if isinstance(value, dict):
        if "".join(sorted(str(letter).upper() for letter in value)) != LETTERS[: len(value)]:
            raise ValueError("must be a list, or have the keys A, B, C and so on")
        return [value[letter] for letter in sorted(value, key=str.upper)]
    options = [as_text(option) for option in as_list(value)]
    if not all(isinstance(option, str) and option for option in options):
        raise ValueError("has an entry that is empty or not text; remove it")
    if len(options) == 1:
        options = _split_at_letters(options[0])
    if not 2 <= len(options) <= len(LETTERS):
        raise ValueError(f"must be 2 to 26 texts, not {len(options)}; in one cell, part them with |")
    prefixed = [match for option in options if (match := _PREFIXED.fullmatch(_narrow(option)))]
    # "A. Lincoln" beside "G. Washington" is a name, not a prefix.
    if "".join(match[1] for match in prefixed).upper() == LETTERS[: len(options)]:
        return [match[2] for match in prefixed]
    return options


def _split_at_letters(cell: str) -> list[str]:
    """`A. cat B. dog`. A letter that could begin an option in two places is refused, since either may be meant."""
    marks = list(re.finditer(r"[\s;；,，]+(?=[(（]?([B-ZＢ-Ｚ])[.．)）、:：])", cell))
    cuts = []
    for letter in LETTERS[1:]:
        if not (found := [mark for mark in marks if _narrow(mark[1]) == letter]):
            break
        cuts += found
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(cell)]
    pieces = [cell[start:end] for start, end in zip(starts, ends, strict=True)]
    letters = "".join(match[1] if (match := _PREFIXED.fullmatch(_narrow(piece))) else "?" for piece in pieces)
    if cuts and letters.upper() != LETTERS[: len(pieces)]:
        raise ValueError("cannot be parted by its letters alone; put | between the options")
    return pieces


def _narrow(text: str) -> str:
    """With a full-width letter at its start as an ordinary one."""
    return re.sub(r"^[(（]?[Ａ-Ｚ]", lambda match: unicodedata.normalize("NFKC", match[0]), text)


def named_option(answer: str, options: Sequence[str]) -> str | None:
    """The option that `answer` gives by its text, its letter or both. Text wins where it could be either."""
    if not options:
        return None
    if answer in options:
        return answer
    alike = {option for option in options if _folded(option) == _folded(answer)}
    if len(alike) == 1:
        return alike.pop()
    if match := _LETTER.fullmatch(_narrow(answer)) or _PREFIXED.fullmatch(_narrow(answer)):
        position = LETTERS.index(match[1].upper())
        if position < len(options) and (match.lastindex == 1 or _folded(match[2]) == _folded(options[position])):
            return options[position]
    return None


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".。")
