"""Where hearing ends, from the evidence placed at one time after another."""

import math
from collections import defaultdict
from collections.abc import Iterable

from otoscope.analysis.trials import ItemTrials, trial_of
from otoscope.core.item import Item
from otoscope.core.trial import Experiment
from otoscope.scoring.text.yes_no import polarity

_ROUND = 5
_OVERSHOOT = 2
"""Seconds. The answer is seldom a turn's last word, so a turn that ends a little past the limit is heard."""
_SLIP = 0.1
"""How often a reply is taken to be wrong although the evidence was heard, and at least as often right without it."""


def luck(item: Item) -> float:
    """How often a guess is right."""
    return 1 / len(item.options) if item.options else 0.0 if polarity(item.answer) is None else 0.5


def heard_at(items: Iterable[ItemTrials]) -> dict[float, float]:
    """For each time at which the evidence ended, the log odds that it was heard. A right guess counts for little."""
    odds: dict[float, float] = defaultdict(float)
    for result in (each for item in items for each in item.results(Experiment.POSITION)):
        guessed = max(luck(result.item), _SLIP)
        ratio = (1 - _SLIP) / guessed if result.correct else _SLIP / (1 - guessed)
        odds[trial_of(result).seconds or 0.0] += math.log(ratio)
    return dict(odds)


def hearing_limit(items: Iterable[ItemTrials]) -> float | None:
    """Between the last time that was heard and the first that was not; a round figure if one fits."""
    heard = {time: odds > 0 for time, odds in heard_at(items).items()}
    if not heard:
        return None
    low = max((time for time in heard if heard[time]), default=None)
    high = min((time for time in heard if not heard[time]), default=None)
    if low is None or high is None:
        return round(low or high or 0)
    round_figure = _ROUND * math.floor(high / _ROUND)
    return round_figure if low - _OVERSHOOT <= round_figure > 0 else math.floor(low)
