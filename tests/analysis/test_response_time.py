from types import SimpleNamespace

import pytest

from otoscope.analysis.response_time import response_times
from otoscope.conditions.catalogue import parse_condition
from otoscope.core.request import EventTimes, Reply
from otoscope.core.result import Attempt


def result(key, text=None, audio=None, **more):
    reply = Reply("yes", events=EventTimes(text, audio) if text or audio else None)
    return SimpleNamespace(attempt=Attempt(id=key, key=key, condition=parse_condition("audio"), reply=reply, **more))


def test_the_earlier_of_text_and_sound_is_summed_up():
    found = response_times([result(str(number), number + 0.5, number) for number in range(1, 21)])
    assert (found.first.n, found.first.median, found.first.p95) == (20, 10.5, pytest.approx(19.05))
    # The sign test's interval for twenty values.
    assert found.first.median_ci95 == (6, 15) and found.text.median == 11


def test_a_shared_call_counts_once_and_a_last_step_not_at_all():
    results = [result("a", 1), result("a", 1), result("b", 9, windows=2), result("c", 9, heard=""), result("d")]
    found = response_times(results)
    assert (found.first.n, found.first.p95, found.first.median_ci95, found.untimed) == (1, 1, None, 3)


def test_a_model_that_does_not_stream_has_no_figures():
    assert response_times([result("a")]) is None
