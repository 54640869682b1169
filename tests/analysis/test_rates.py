"""Pooled error rates, their paired difference, and a model's busy time."""

import numpy as np
import pytest

from otoscope.analysis.rates import Tally, errors_saved, pooled
from otoscope.models.busy import BusyClock, Share


def tallies(errors, units=50, clusters=None):
    return [Tally(each, units, str(clusters[at] if clusters else at)) for at, each in enumerate(errors)]


def test_recordings_count_by_length_and_groups_alike():
    assert pooled([Tally(1, 2, "a"), Tally(1, 18, "b")]).value == pytest.approx(0.1)
    assert pooled([Tally(1, 2, "a", "x"), Tally(1, 8, "b", "y"), Tally(1, 12, "c", "y")]).value == pytest.approx(0.3)
    assert pooled([Tally(3, 0, "a")]) is None


def test_pairing_finds_a_small_steady_difference_between_unequal_recordings():
    hard = [0, 3, 30, 8, 22, 1, 15, 40, 5, 11]
    gap = errors_saved(tallies(hard), tallies([each + 1 for each in hard]))
    assert (gap.value, gap.decided) == (pytest.approx(0.02), True)


def test_stretches_of_two_recordings_decide_nothing():
    clusters = ["a", "b"] * 10
    assert not errors_saved(tallies([0] * 20, clusters=clusters), tallies([5] * 20, clusters=clusters)).decided


def test_a_difference_may_pass_the_length_of_the_reference():
    gap = errors_saved(tallies([0] * 8, 10), tallies([40, 55, 38, 60, 45, 52, 47, 63], 10))
    assert 1 < gap.ci95[0] < gap.value == pytest.approx(5) and gap.ci95[1] > 5


def test_a_missing_transcript_could_be_perfect():
    unknown = [(False, at < 6) for at in range(8)]
    gap = errors_saved(tallies([2] * 8), tallies([50] * 6 + [2] * 2), unknown)
    assert (gap.least.value, gap.decided) == (pytest.approx(-0.03), False)


def test_the_interval_covers_the_true_difference():
    dice, covered = np.random.default_rng(0), 0
    for _ in range(150):
        rates = dice.gamma(2, 0.05, 15)
        first, second = (dice.poisson(100 * (rates * dice.gamma(6, 1 / 6, 15) + more)) for more in (0, 0.03))
        low, high = errors_saved(tallies(first.tolist(), 100), tallies(second.tolist(), 100)).ci95
        covered += low <= 0.03 <= high
    assert covered >= 138


def test_calls_that_overlap_share_the_time_and_idle_time_is_nobodys():
    clock = BusyClock(iter([10, 12, 16, 17, 30, 31]).__next__)
    first, second, third = Share(), Share(), Share()
    with clock.timing(first), clock.timing(second):
        pass
    with clock.timing(third):
        pass
    assert (first.seconds, second.seconds, third.seconds) == (2 + 2 + 1, 2, 1)
