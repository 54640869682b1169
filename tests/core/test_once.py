"""Work that several requests need is done by one of them."""

import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from otoscope.core.once import Once


def test_threads_that_ask_for_one_key_share_one_result():
    once = Once(keep=1, at_once=8)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: once.get("a", lambda: time.sleep(0.05) or object()), range(8)))) == 1


def test_other_keys_are_worked_on_side_by_side_up_to_the_limit():
    once, pair, working, counts = Once(keep=0, at_once=2), threading.Barrier(2), [], []

    def work():
        working.append(1)
        pair.wait(10)
        time.sleep(0.02)
        counts.append(len(working))
        working.pop()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda key: once.get(key, work), range(6)))
    assert max(counts) == 2


def test_a_known_result_does_not_wait_for_other_work():
    once = Once(keep=2, at_once=1)
    once.get("known", lambda: 1)
    with ThreadPoolExecutor(1) as pool:
        assert once.get("slow", lambda: pool.submit(once.get, "known", lambda: 2).result(10)) == 1


def test_the_key_and_result_that_were_used_longest_ago_are_let_go():
    once, keys = Once(keep=2, at_once=1), [frozenset([number]) for number in range(3)]
    results = [weakref.ref(once.get(keys[at], set)) for at in (0, 1, 0, 2)]
    key = weakref.ref(keys.pop(1))
    assert [result() is not None for result in results] == [True, False, True, True] and key() is None


def test_a_failure_is_not_remembered():
    once = Once(keep=1, at_once=1)
    with pytest.raises(ZeroDivisionError):
        once.get("a", lambda: 1 / 0)
    assert once.get("a", lambda: 1) == 1
