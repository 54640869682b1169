"""How much smaller to make what a model has refused as too long."""

import math
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from otoscope.conditions.gather import all_of
from otoscope.core.errors import TooLong

# Seconds and characters. Below these it is the question or the token budget that does not fit.
_SMALLEST_WINDOW, _SMALLEST_PASSAGE = 5, 200
_MARGIN = 4 / 3
"""Parts are made this much smaller than seems needed: asking for a note takes more words than asking for the answer."""
_UNKNOWN_EXCESS = 1.5

T = TypeVar("T")
U = TypeVar("U")


def shorter_window(error: TooLong, seconds: float) -> float:
    """The length to try after `seconds` were refused. Raises `TooLong` if none is worth trying."""
    if (limit := seconds / _shrink(error)) < _SMALLEST_WINDOW:
        raise _hopeless(error)
    return limit


def passage_parts(error: TooLong, characters: int) -> int:
    """The parts to split a refused text into. Raises `TooLong` if that cannot help."""
    if characters < _SMALLEST_PASSAGE:
        raise _hopeless(error)
    return math.ceil(_shrink(error))


async def first_then_rest(step: Callable[[T], Awaitable[U]], parts: Sequence[T]) -> list[U]:
    """The first goes alone, so that a server that refuses parts of this size is not sent every one."""
    return [await step(parts[0]), *await all_of(map(step, parts[1:]))]


def _shrink(error: TooLong) -> float:
    return _MARGIN * max(1, error.excess or _UNKNOWN_EXCESS)


def _hopeless(error: TooLong) -> TooLong:
    return TooLong(f"{error}, even in small windows; lower --max-tokens or use a model with a longer context")
