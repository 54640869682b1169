"""Whether a model favours a place among the options."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from otoscope.analysis.intervals import Difference, Estimate, bounded_difference, proportion
from otoscope.core.result import Result
from otoscope.core.target import LETTERS


@dataclass(frozen=True)
class PositionBias:
    """By letter. A model without bias picks each place equally, since every option visits every place."""

    mean_accuracy: Estimate
    """Over the rotations, where the condition's own accuracy asks for all of them."""
    accuracy: dict[str, Estimate]
    """With the right option in that place."""
    picked: dict[str, Estimate]
    excess: dict[str, Difference]
    """The share of picks less the share that no bias would give."""


def position_bias(results: Sequence[Result]) -> PositionBias | None:
    rotated = [result for result in results if result.rotations and result.outcome.scored]
    # A published answer may be none of the options, and so has no place.
    rotated = [result for result in rotated if result.item.choice.right_options]
    if not rotated:
        return None
    accuracy, picked, excess = {}, {}, {}
    for place, letter in enumerate(LETTERS[: max(len(result.rotations) for result in rotated)]):
        having = [result for result in rotated if place < len(result.rotations)]
        clusters = [result.item.cluster for result in having]
        there = [each.rotations[(min(each.item.choice.right_options) - place) % len(each.rotations)] for each in having]
        shares = [
            np.mean([s.outcome.answered and s.extracted == letter for s in each.rotations]).item() for each in having
        ]
        fair = [sum(s.outcome.answered for s in each.rotations) / len(each.rotations) ** 2 for each in having]
        accuracy[letter] = proportion([float(score.correct) for score in there], clusters)
        picked[letter] = proportion(shares, clusters)
        beyond = [share - due for share, due in zip(shares, fair, strict=True)]
        bounds = [_excess_bounds(each, letter, guess) for each, guess in zip(having, beyond, strict=True)]
        excess[letter] = bounded_difference(beyond, bounds, clusters)
    means = [np.mean([score.correct for score in result.rotations]).item() for result in rotated]
    return PositionBias(proportion(means, [result.item.cluster for result in rotated]), accuracy, picked, excess)


def _excess_bounds(result: Result, letter: str, guess: float) -> tuple[float, float]:
    """An unsure reply may mean this letter, or another."""
    orders = len(result.rotations)
    unsure = [score for score in result.rotations if result.unsure and score.doubt]
    sure = guess - sum(s.outcome.answered * ((s.extracted == letter) - 1 / orders) for s in unsure) / orders
    return sure - len(unsure) / orders**2, sure + len(unsure) * (orders - 1) / orders**2
