"""Where hearing ends, from the evidence placed at one time after another."""

import math
from collections import defaultdict
from collections.abc import Iterable

from otoscope.analysis.trials import ItemTrials, trial_of
from otoscope.core.trial import Experiment

_ROUND = 5
_OVERSHOOT = 2
"""Seconds. The answer is seldom a turn's last word, so a turn that ends a little past the limit is heard."""


def heard_at(items: Iterable[ItemTrials]) -> dict[float, list[bool]]:
    """For each time at which the evidence ended, whether each reply was right."""
    votes = defaultdict(list)
    for result in (each for item in items for each in item.results(Experiment.POSITION)):
        votes[trial_of(result).seconds or 0.0].append(result.correct)
    return dict(votes)


def hearing_limit(items: Iterable[ItemTrials]) -> float | None:
    """Between the last time that most replies heard and the first that they did not; a round figure if one fits."""
    heard = {time: 2 * sum(votes) > len(votes) for time, votes in heard_at(items).items()}
    if not heard:
        return None
    low = max((time for time in heard if heard[time]), default=None)
    high = min((time for time in heard if not heard[time]), default=None)
    if low is None or high is None:
        return round(low or high or 0)
    round_figure = _ROUND * math.floor(high / _ROUND)
    return round_figure if low - _OVERSHOOT <= round_figure > 0 else math.floor(low)
