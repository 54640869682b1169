import pytest
from interval_coverage import ACCURACIES, PAIRS, RECORDINGS, accuracy_coverage, difference_coverage
from skewed_coverage import error_rate_coverage, gap_claims, overlap_coverage
from spot_check_coverage import coverage

from otoscope.analysis.corrected import Scored, corrected_accuracy
from otoscope.analysis.intervals import paired_difference, proportion, ratio


def apart(count):
    return [str(number) for number in range(count)]


@pytest.mark.parametrize("recordings", RECORDINGS)
@pytest.mark.parametrize("accuracy", ACCURACIES)
def test_intervals_cover_the_true_accuracy(recordings, accuracy):
    assert accuracy_coverage(recordings, accuracy, trials=1500) >= 0.92


@pytest.mark.parametrize("recordings", RECORDINGS)
@pytest.mark.parametrize("pair", PAIRS)
def test_paired_intervals_cover_the_true_difference(recordings, pair):
    assert difference_coverage(recordings, *pair, trials=1000) >= 0.92


@pytest.mark.parametrize("recordings", [1, 2, 12, 100])
@pytest.mark.parametrize("right", [False, True])
def test_no_interval_has_zero_width(recordings, right):
    clusters = apart(recordings) * 5
    same = [right] * len(clusters)
    estimates = [
        proportion(same, clusters),
        paired_difference(same, same, clusters),
        paired_difference(same, [not right] * len(same), clusters),
        ratio([10 * right] * len(clusters), [10] * len(clusters), clusters),
    ]
    for estimate in estimates:
        low, high = estimate.ci95
        assert low <= estimate.value <= high and high > low


def test_asking_the_same_again_does_not_narrow_an_interval():
    values, other = [True] * 7 + [False] * 5, [True] * 10 + [False] * 2
    assert proportion(values * 10, apart(12) * 10).ci95 == pytest.approx(proportion(values, apart(12)).ci95)
    once, often = (
        paired_difference(values, other, apart(12)),
        paired_difference(values * 10, other * 10, apart(12) * 10),
    )
    assert (*often.ci95, often.p) == pytest.approx((*once.ci95, once.p))


def test_many_independent_items_give_the_textbook_figures():
    # Wilson for 300 of 1,000; McNemar's z = (86 - 150) / sqrt(236) for 1,600 pairs.
    assert proportion([1] * 300 + [0] * 700, apart(1000)).ci95 == pytest.approx((0.2724, 0.3291), abs=1e-4)
    first, second = [True] * 86 + [False] * 150 + [True] * 1364, [False] * 86 + [True] * 150 + [True] * 1364
    gap = paired_difference(first, second, apart(1600))
    assert gap.value == -0.04 and gap.ci95 == pytest.approx((-0.059, -0.021), abs=5e-4)
    assert gap.p == pytest.approx(3.1e-5, rel=0.1)


@pytest.mark.parametrize("losses", range(12))
def test_p_and_the_interval_agree(losses):
    gap = paired_difference([False] * losses + [True] * (30 - losses), [True] * 29 + [False], apart(15) * 2)
    assert gap.decided == (gap.p < 0.05)


@pytest.mark.parametrize("longest", [25, 60])
def test_one_long_recording_among_short_ones_does_not_narrow_intervals(longest):
    assert accuracy_coverage(12, 0.7, 1000, longest) >= 0.92
    assert difference_coverage(12, 0.7, 0.7, 1000, longest) >= 0.92


def test_a_more_extreme_result_is_never_much_weaker_evidence():
    clusters = apart(6) * 10
    assert paired_difference([False] * 60, [True] * 60, clusters).decided
    perfect, nearly = (proportion([True] * (60 - wrong) + [False] * wrong, clusters).ci95[0] for wrong in (0, 1))
    assert perfect > nearly - 0.1


@pytest.mark.parametrize("recordings", [12, 30])
def test_an_error_rate_allows_for_skew(recordings):
    assert error_rate_coverage(recordings, sigma=1, looping=0, trials=1000) >= 0.93


def test_values_between_0_and_1_get_the_interval_that_their_spread_needs():
    held, width = overlap_coverage(30, 0.6, 0.15, wrong=0, trials=300)
    assert held >= 0.92 and width < 1.3
    low, high = proportion([0.6] * 12, apart(12)).ci95
    assert low < 0.55 and high > 0.65


def test_equal_dimensions_are_seldom_said_to_differ_and_a_weak_one_is():
    assert gap_claims(16, 30, 0.7, drop=0, trials=80) <= 0.075
    assert gap_claims(6, 30, 0.8, drop=0.3, trials=40) >= 0.85


@pytest.mark.parametrize("scorer", ["harsh", "lenient"])
def test_a_spot_check_removes_the_scorers_bias(scorer):
    found = coverage(scorer, recordings=30, checks=40, trials=150)
    assert found["coverage"] >= 0.93 and abs(found["bias"]) < 0.025 and abs(found["bias before"]) > 0.06


def test_a_corrected_interval_narrows_with_checks_down_to_the_plain_one():
    right, clusters = [True, True, False] * 100, apart(60) * 5

    def corrected(checks):
        return corrected_accuracy(
            [
                Scored(cluster, "rules", each, each if at < checks else None, checks / 300)
                for at, (cluster, each) in enumerate(zip(clusters, right, strict=True))
            ]
        )

    few, many, every = map(corrected, (6, 60, 300))
    assert [few.value, many.value, every.value] == pytest.approx([2 / 3] * 3)
    assert few.ci95[0] < 0.4 < many.ci95[0] < every.ci95[0]
    assert every.ci95 == pytest.approx(proportion(right, clusters).ci95)
