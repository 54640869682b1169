"""Questions in blocks, within which every option is right once.

The questions of a block about speakers are twins: they read exactly alike, and differ only in the voice sample that is
played or in the recording. Whoever does not listen must answer them all alike, and so is right on exactly one,
whatever they know of who usually says what.
"""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from otoscope.authoring.questions.draft import Draft

ANSWERABLE = 3
"""Options that could be the answer, where the annotations offer as many. "Unknown" makes four."""

Block = Sequence[Draft]
"""Of one task and scheme. It is asked whole or not at all."""


@dataclass(frozen=True)
class Fact:
    """An answer from a small set, such as a count or a label."""

    value: str
    stratum: Hashable
    """Facts are balanced among those whose questions look alike."""
    ask: Callable[[Sequence[str]], list[Draft]]
    """Its questions, given the wrong values."""


class Balance:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self.blocks: list[Block] = []
        self.spare: list[Draft] = []
        """Proved, but with no counterweight."""
        self.passed_over: Counter[tuple[str, str]] = Counter()
        """Facts that gave no question, by task and reason."""

    def random(self, *names: str) -> Random:
        """One for each task and recording, so that correcting a transcript leaves the others' questions alone."""
        return Random(repr((self._seed, names)))

    def add(self, drafts: Iterable[Draft]) -> None:
        """Those of each scheme make a block."""
        schemes: dict[str | None, list[Draft]] = defaultdict(list)
        for draft in drafts:
            schemes[draft.scheme].append(draft)
        for block in schemes.values():
            name = " ".join(draft.id for draft in block)
            self.blocks.append([replace(draft, block=name) for draft in block])

    def add_evenly(self, facts: Iterable[Fact], excludes: Callable[[str, str], bool] = operator.ne) -> list[Fact]:
        """Returns those that are left over. `excludes` says that two values cannot both be true."""
        strata: dict[Hashable, dict[str, list[Fact]]] = defaultdict(lambda: defaultdict(list))
        for fact in facts:
            strata[fact.stratum][fact.value].append(fact)
        for stratum, pools in strata.items():
            for pool in pools.values() if len(pools) > 1 else ():
                self.random(repr(stratum)).shuffle(pool)
            while len(values := exclusive(_fullest(pools), excludes)) > 1:
                asked = (pools[value].pop().ask([other for other in values if other != value]) for value in values)
                self.add(draft for drafts in asked for draft in drafts)
        return [fact for pools in strata.values() for pool in pools.values() for fact in pool]


def _fullest(pools: Mapping[str, Sequence[object]]) -> list[str]:
    """The keys of the pools that are not empty, the largest first: drawing from those leaves the least over."""
    return sorted((key for key, pool in pools.items() if pool), key=lambda key: -len(pools[key]))


def exclusive(values: Sequence[str], excludes: Callable[[str, str], bool]) -> list[str]:
    """The first few of which no two can both be true."""
    chosen: list[str] = []
    for value in values:
        if len(chosen) < ANSWERABLE and all(excludes(value, other) for other in chosen):
            chosen.append(value)
    return chosen
