"""How long a streaming model takes to begin its reply, from the end of the user's speech or text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from otoscope.core.request import EventTimes
from otoscope.core.result import Attempt, Result


@dataclass(frozen=True)
class Seconds:
    n: int
    median: float
    p95: float
    median_ci95: tuple[float, float] | None
    """Between two of the times themselves, which takes six calls or more."""


@dataclass(frozen=True)
class ResponseTimes:
    first: Seconds | None
    """To text or sound, whichever came first."""
    text: Seconds | None
    audio: Seconds | None
    untimed: int
    """Replies that have no such time."""
    transports: frozenset[str]


def times_of(attempt: Attempt) -> EventTimes | None:
    """`None` where a recogniser or notes on windows came first, since the last call's time would leave those out."""
    if attempt.reply is None or attempt.windows or attempt.heard is not None:
        return None
    return attempt.reply.events


def earliest(times: EventTimes) -> float | None:
    return min((each for each in (times.first_text, times.first_audio) if each is not None), default=None)


def response_times(results: Sequence[Result]) -> ResponseTimes | None:
    # Items that make the same request share one call, which counts once.
    calls = {
        result.attempt.key or result.item.id: result.attempt for result in results if result.attempt.reply
    }.values()
    if not any(call.reply and call.reply.events for call in calls):
        return None
    timed = [times for call in calls if (times := times_of(call))]
    return ResponseTimes(
        _summed_up([earliest(times) for times in timed]),
        _summed_up([times.first_text for times in timed]),
        _summed_up([times.first_audio for times in timed]),
        len(calls) - len(timed),
        frozenset(name for call in calls if call.reply for name in (call.reply.transport or "").split(",")),
    )


def _summed_up(times: Sequence[float | None]) -> Seconds | None:
    if not (known := sorted(each for each in times if each is not None)):
        return None
    rank = int(np.count_nonzero(scipy.special.bdtr(np.arange(len(known)), len(known), 0.5) <= 0.025))
    interval = (known[rank - 1], known[-rank]) if rank else None
    return Seconds(len(known), float(np.median(known)), float(np.percentile(known, 95)), interval)
