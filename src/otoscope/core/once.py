"""A recording's questions arrive together, and only the first should do the work that they all need."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

Value = TypeVar("Value")


class Once(Generic[Value]):
    """Threads that ask for one key take turns, and find the first one's result. Other keys need not wait for it.

    Memory is bounded by `keep`, the results that are remembered, and by `at_once`, the keys that are worked on
    side by side. A failure is not remembered.
    """

    def __init__(self, *, keep: int, at_once: int) -> None:
        self._keep = keep
        self._working = threading.Semaphore(at_once)
        self._guard = threading.Lock()
        self._results: OrderedDict[Hashable, Value] = OrderedDict()
        # A key's lock lasts only while a thread holds or awaits it.
        self._turns: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()

    def get(self, key: Hashable, work: Callable[[], Value]) -> Value:
        with self._guard:
            turn = self._turns.setdefault(key, threading.Lock())
        with turn:
            with self._guard:
                if key in self._results:
                    self._results.move_to_end(key)
                    return self._results[key]
            with self._working:
                result = work()
            with self._guard:
                self._results[key] = result
                if len(self._results) > self._keep:
                    self._results.popitem(last=False)
            return result
