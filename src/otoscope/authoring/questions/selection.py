"""Choosing a suite that a person can review: few blocks, of every task and scheme, about different turns."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from statistics import fmean

from otoscope.authoring.questions.balance import Block
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.pool import Telling
from otoscope.core.span import Span
from otoscope.storage.files import digest_of

_Kind = tuple[str, str | None]
"""A task and a scheme."""

PER_RECORDING = 24
_TELLING = 2
"""A turn that only one party would say is as unwelcome as a turn that has been asked about this often."""


def choose(blocks: Sequence[Block], most: int, seed: int, earlier: Collection[str] = ()) -> list[Block]:
    """At most `most` items a recording, and first the blocks whose items are all among the ids `earlier`.

    Recordings then choose in turn, since some blocks take room in several.
    """
    offered: dict[Conversation, dict[_Kind, list[Block]]] = defaultdict(lambda: defaultdict(list))
    for block in sorted(blocks, key=lambda block: digest_of([seed, block[0].id])):
        for talk in dict.fromkeys(draft.talk for draft in block):
            offered[talk][block[0].task.code, block[0].scheme].append(block)
    chosen = _Chosen(most, Telling(offered))
    again = [b for b in blocks if all(draft.id in earlier for draft in b) and chosen.take_best([b])]
    turns = [_turns(talk, offered[talk], chosen, seed) for talk in sorted(offered, key=lambda talk: talk.name)]
    return again + [block for taken in zip_longest(*turns) for block in taken if block]


class _Chosen:
    def __init__(self, most: int, telling: Telling) -> None:
        self._most, self._telling = most, telling
        self.kinds: Counter[tuple[Conversation, _Kind]] = Counter()
        self._uses: Counter[tuple[Conversation, Span]] = Counter()
        self._items: Counter[Conversation] = Counter()
        self._ids: set[str] = set()

    def take_best(self, blocks: Sequence[Block]) -> Block | None:
        best = min(filter(self._fits, blocks), key=self._cost, default=None)
        for draft in best or ():
            self._ids.add(draft.id)
            self._items[draft.talk] += 1
            self.kinds[draft.talk, (draft.task.code, draft.scheme)] += 1
            self._uses.update((draft.talk, span) for span in draft.evidence)
        return best

    def _fits(self, block: Block) -> bool:
        talks = [draft.talk for draft in block]
        return all(self._items[d.talk] + talks.count(d.talk) <= self._most and d.id not in self._ids for d in block)

    def _cost(self, block: Block) -> tuple[float, ...]:
        turns = [(draft.talk, span) for draft in block for span in draft.evidence]
        return (
            max(self.kinds[draft.talk, (draft.task.code, draft.scheme)] for draft in block),
            bool(block[0].clips),
            # A third option is harder to guess, and may be a hallucination.
            -len(block),
            fmean([self._uses[turn] + _TELLING * self._telling.of(*turn) for turn in turns] or [0]),
        )


def _turns(talk: Conversation, offered: Mapping[_Kind, list[Block]], chosen: _Chosen, seed: int) -> Iterator[Block]:
    """Always of the kind that it has least of. Those without clips come first, since some models take only one."""
    kinds = sorted(
        offered, key=lambda kind: (all(b[0].clips for b in offered[kind]), digest_of([seed, talk.name, *kind]))
    )
    while kinds:
        kind = min(kinds, key=lambda kind: chosen.kinds[talk, kind])
        if block := chosen.take_best(offered[kind]):
            yield block
        else:
            kinds.remove(kind)
