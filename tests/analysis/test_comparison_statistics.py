"""A quick, seeded part of `benchmarks/comparisons.py`, and the exact test against a library's."""

import numpy as np
import pytest
from comparisons import Design, checkpoints, decided, exploratory_alarms, gates, share
from scipy.stats import binom

from otoscope.analysis.gate import GateStatus
from otoscope.analysis.sign_flip import sign_flip_p


def test_a_real_leader_is_decided_and_equal_models_are_not():
    assert decided(Design(12), [0.85, 0.6, 0.5], 300) >= 0.75
    assert decided(Design(12), [0.7, 0.7], 300) <= 0.06
    assert exploratory_alarms(Design(12), [0.5] * 3, 200) <= 0.05


@pytest.mark.parametrize("values", [1, 16])
def test_equal_models_are_seldom_called_a_regression(values):
    assert share(gates(Design(12, tag_values=values), [0.7, 0.7], 150), GateStatus.FELL) <= 0.05


def test_the_luck_of_the_best_is_allowed_for_only_where_there_was_a_choice():
    (level,), (clear,) = (gates(checkpoints(300), [best, 0.6, 0.6, 0.6, 0.6], 1, "best") for best in (0.6, 0.9))
    assert 0.003 < level.luck < 0.02 and clear.luck == pytest.approx(0, abs=1e-9) and clear.baseline == "0"


@pytest.mark.parametrize(("gains", "losses"), [(0, 4), (3, 9), (5, 5), (40, 70)])
@pytest.mark.parametrize("size", [1, 0.125])
def test_on_single_items_the_sign_flip_test_is_the_binomial_mid_p(gains, losses, size):
    differences = size * np.repeat([1, -1, 0], [gains, losses, 7])
    flips = binom(gains + losses, 0.5)
    found = sign_flip_p(differences.tolist(), list(map(str, range(len(differences)))))
    assert found == pytest.approx(2 * flips.cdf(gains) - flips.pmf(gains))
