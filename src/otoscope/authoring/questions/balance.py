"""Choosing questions so that nothing but the recording tells the answer.

Questions are taken in blocks, within which every option is right equally often, so no preference for an
option can beat chance. Of the blocks that could be made, the one taken best cancels what length and shared
words have given away so far.
"""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from otoscope.authoring.questions.conversation import KnownTurn
from otoscope.authoring.questions.draft import Draft
from otoscope.authoring.questions.shortcuts import gains

ANSWERABLE = 3
"""Options that could be the answer, where the annotations offer as many. "Unknown" makes four."""
TRIES = 16


@dataclass(frozen=True)
class Block:
    drafts: Sequence[Draft]
    lines: Sequence[KnownTurn] = ()
    """Those that it asks about, and uses up."""
    cues: Mapping[str, float] = field(default_factory=dict)
    """What further ways of guessing gain on it, in questions."""


@dataclass(frozen=True)
class Fact:
    """An answer from a small set, such as a count or a label."""

    value: str
    stratum: Hashable
    """Facts are balanced among those whose questions look alike."""
    ask: Callable[[Sequence[str]], list[Draft]]
    """Its questions, given the wrong values."""


class Balance:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.taken: list[Draft] = []
        self.spare: list[Draft] = []
        """Proved, but with no counterweight."""
        self.passed_over: Counter[tuple[str, str]] = Counter()
        """Facts that gave no question, by task and reason."""
        self._tilt: dict[tuple[str, str], float] = defaultdict(float)

    def take_best(self, candidates: Iterable[Block]) -> Block | None:
        blocks = [block for block in candidates if block.drafts]
        if not blocks:
            return None
        # Those that cover clearly fewer schemes are a last resort.
        enough = 0.75 * max(len(block.drafts) for block in blocks)
        weighed = [(block, _tilt(block)) for block in blocks if len(block.drafts) >= enough]
        best, tilt = min(
            weighed, key=lambda pair: sum((self._tilt[key] + gain) ** 2 - self._tilt[key] ** 2 for key, gain in pair[1])
        )
        for key, gain in tilt:
            self._tilt[key] += gain
        self.taken += best.drafts
        return best

    def take_evenly(
        self,
        task: str,
        facts: Sequence[Fact],
        rivals: Callable[[str], Sequence[str]],
        excludes: Callable[[str, str], bool] = operator.ne,
    ) -> None:
        """`rivals` gives the wrong values for a fact that is left over; `excludes`, that two cannot both be true."""
        strata: dict[Hashable, dict[str, list[Fact]]] = defaultdict(lambda: defaultdict(list))
        for fact in self.random.sample(facts, len(facts)):
            strata[fact.stratum][fact.value].append(fact)
        for pools in strata.values():
            while len(values := _exclusive(fullest(pools, len(pools)), excludes)) > 1:
                for value in values:
                    self.taken += pools[value].pop().ask([other for other in values if other != value])
            for fact in (fact for pool in pools.values() for fact in pool):
                if wrong := rivals(fact.value)[: ANSWERABLE - 1]:
                    self.spare += fact.ask(wrong)
                else:
                    self.passed_over[task, "no other value is labelled, so there is no wrong option"] += 1


def fullest(pools: Mapping[str, Sequence[object]], most: int = ANSWERABLE) -> list[str]:
    """The keys of the largest pools that are not empty: drawing from those leaves the least over."""
    return sorted((key for key, pool in pools.items() if pool), key=lambda key: -len(pools[key]))[:most]


def _exclusive(values: Sequence[str], excludes: Callable[[str, str], bool]) -> list[str]:
    chosen: list[str] = []
    for value in values:
        if len(chosen) < ANSWERABLE and all(excludes(value, other) for other in chosen):
            chosen.append(value)
    return chosen


def _tilt(block: Block) -> list[tuple[tuple[str, str], float]]:
    total: dict[str, float] = defaultdict(float, block.cues)
    for draft in block.drafts:
        for name, gain in gains(draft).items():
            total[name] += gain
    return [((block.drafts[0].task.code, name), gain) for name, gain in total.items()]
