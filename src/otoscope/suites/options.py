"""An item's options, and which of them its answer names."""

import re
from collections.abc import Sequence
from typing import Any

from otoscope.core.item import LETTERS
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
        options = re.split(r"[\s;；,，]+(?=[(（]?[B-Z][.．)）、:：])", options[0])
    if not 2 <= len(options) <= len(LETTERS):
        raise ValueError(f"must be 2 to 26 texts, not {len(options)}; in one cell, part them with |")
    prefixed = [match for option in options if (match := _PREFIXED.fullmatch(option))]
    # "A. Lincoln" beside "G. Washington" is a name, not a prefix.
    if "".join(match[1] for match in prefixed).upper() == LETTERS[: len(options)]:
        return [match[2] for match in prefixed]
    return options


def named_option(answer: str, options: Sequence[str]) -> str | None:
    """The option that `answer` gives by its text, its letter or both. Text wins where it could be either."""
    if answer in options:
        return answer
    alike = {option for option in options if _folded(option) == _folded(answer)}
    if len(alike) == 1:
        return alike.pop()
    if match := _LETTER.fullmatch(answer) or _PREFIXED.fullmatch(answer):
        position = LETTERS.index(match[1].upper())
        if position < len(options) and (match.lastindex == 1 or _folded(match[2]) == _folded(options[position])):
            return options[position]
    return None


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".。")
