"""What an hour of audio costs, at the user's prices."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from otoscope.core.condition import Shown
from otoscope.core.result import Attempt

Costs = Mapping[str, Mapping[str, float | None]]
"""Of an hour of audio, by run and condition, for the runs that were given prices."""


@dataclass(frozen=True)
class Price:
    """For a million tokens of each kind, and for a minute of audio. `audio` is `input` unless it is given."""

    input: float = 0
    output: float = 0
    audio: float | None = None
    minute: float = 0


def cost_per_audio_hour(attempts: Iterable[Attempt], price: Price) -> float | None:
    """Each question counts its recording's length again, as it is sent again.

    `None` where a length, or a count of tokens that has a price, was not recorded.
    """
    cost = seconds = 0.0
    for attempt in attempts:
        if attempt.reply is None:
            continue
        usage = attempt.usage
        heard = price.audio is not None and attempt.condition.hears and attempt.heard is None
        needed = [(price.input, usage.input_tokens), (price.output, usage.output_tokens), (heard, usage.audio_tokens)]
        if attempt.seconds is None or any(priced and count is None for priced, count in needed):
            return None
        sound = usage.audio_tokens or 0
        tokens = ((usage.input_tokens or sound) - sound) * price.input + (usage.output_tokens or 0) * price.output
        tokens += sound * (price.input if price.audio is None else price.audio)
        cost += tokens / 10**6
        if not attempt.condition.speechless and Shown.REFERENCE not in attempt.condition.shows:
            cost += attempt.seconds / 60 * price.minute
        seconds += attempt.seconds
    return cost / seconds * 3600 if seconds else None
