"""Which replica gets a request: the one that has its recording, or another when that one fails."""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby, islice
from typing import Generic, TypeVar

from otoscope.core.errors import TransientFailure, Unreachable

_MOST_FAILURES = 3
"""Failures in a row that set aside a replica which can still be reached."""
_FIRST_BACKOFF, _LONGEST_BACKOFF = 5.0, 300.0

R = TypeVar("R")
T = TypeVar("T")


@dataclass(eq=False)
class _ReplicaState(Generic[R]):
    name: str
    replica: R
    busy: int = 0
    last_turn: int = 0
    failures_in_a_row: int = 0
    backoff: float = 0.0
    """The seconds for which it was last set aside; 0 once it has answered again."""
    back_at: float = 0.0

    @property
    def aside(self) -> bool:
        return time.monotonic() < self.back_at


class Router(Generic[R]):
    """`replicas` come with the names by which `say` tells the user that one is set aside."""

    def __init__(self, replicas: Iterable[tuple[str, R]], say: Callable[[str], None]) -> None:
        self._all = [_ReplicaState(name, replica) for name, replica in replicas]
        self._say = say
        self._homes: dict[str, _ReplicaState[R]] = {}
        self._turns = count(1)

    def __len__(self) -> int:
        return len(self._all)

    async def send(self, affinity: str, work: Callable[[R], Awaitable[T]]) -> T:
        """One attempt: each replica is tried once at most, without a wait. Waiting is the retry loop's job."""
        failures: dict[_ReplicaState[R], TransientFailure] = {}
        while chosen := self._choose(affinity, failures):
            chosen.busy, chosen.last_turn = chosen.busy + 1, next(self._turns)
            try:
                result = await work(chosen.replica)
            except TransientFailure as failure:
                failures[chosen] = failure
                self._note_failure(chosen, failure)
            else:
                chosen.failures_in_a_row, chosen.backoff, chosen.back_at = 0, 0.0, 0.0
                return result
            finally:
                chosen.busy -= 1
        # `Unreachable` can stop the run, and a long Retry-After too, which one replica must not do to the others.
        raise min(failures.values(), key=lambda each: (isinstance(each, Unreachable), each.retry_after or 0))

    def _choose(self, affinity: str, failures: dict[_ReplicaState[R], TransientFailure]) -> _ReplicaState[R] | None:
        untried = [each for each in self._all if each not in failures]
        ready = [each for each in untried if not each.aside]
        if not ready and all(isinstance(failure, Unreachable) for failure in failures.values()):
            ready = untried
        if not ready:
            return None
        home = self._homes.get(affinity)
        if home in ready:
            return home
        # Among those with a similar load, the one that has gone longest without a request has finished its recording.
        least = min(each.busy for each in ready)
        chosen = min((each for each in ready if each.busy <= 2 * least), key=lambda each: each.last_turn)
        # One failure sends one request elsewhere. The recording moves only with a replica that is set aside.
        if affinity and (home is None or home.aside):
            self._homes[affinity] = chosen
        return chosen

    def _note_failure(self, state: _ReplicaState[R], failure: TransientFailure) -> None:
        state.failures_in_a_row += 1
        asked = min(failure.retry_after or 0, _LONGEST_BACKOFF)
        if state.aside or not (state.failures_in_a_row >= _MOST_FAILURES or isinstance(failure, Unreachable) or asked):
            return
        if not state.backoff and not asked:
            self._say(f"warning: {state.name} is set aside and will be tried again ({failure})")
        state.backoff = min(_LONGEST_BACKOFF, 2 * state.backoff or _FIRST_BACKOFF)
        state.back_at = time.monotonic() + (asked or state.backoff)


def interleave(steps: Sequence[T], group: Callable[[T], Hashable], lanes: int) -> Iterator[T]:
    """Take turns among `lanes` runs of steps of one group; when a run ends, the next takes its lane.

    >>> "".join(interleave("aaabcc", str, 2))
    'abacac'
    """
    waiting = (deque(run) for _, run in groupby(steps, group))
    going = deque(islice(waiting, lanes))
    while going:
        run = going.popleft()
        yield run.popleft()
        going.extend([run] if run else islice(waiting, 1))
