"""Guessers that hear nothing. Each learns from other recordings' items what wording goes with being right."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, product

from otoscope.authoring.questions.words import plain, tokens
from otoscope.authoring.roles import Parties
from otoscope.authoring.screen.templates import Case

Cues = Mapping[tuple[Hashable, ...], float]

_MOST_WORDS, _PRIOR, _NAMED = 24, 4, 4
_SERVES = (
    "your, help you, assist, for you, for calling, for waiting, for holding, welcome, anything else, would you, "
    "do you, may i, let me, moment, we, our, sure, certainly, alright, all right, okay, what is, what's, which, "
    "repeat, has been, have a, sir, madam, ma'am, 您, 请问, 还有, 来电, 稍等, 我们, 好的, 已经"
)
_IS_SERVED = (
    "my, help me, tell me, send me, i need, i want, i'd like, i would like, i was, i think, i'm calling, no, yes, hi, "
    "that's all, that's it, that was, that'll be, you too, 我想, 我要, 我的, 帮我, 没有了, 你们"
)
_MANNERS = {plain(each): side for side, listed in ((1, _SERVES), (-1, _IS_SERVED)) for each in listed.split(", ")}
"""How people speak on a call with any business. It adds to what transcripts teach, and serves where there are none."""


@dataclass(frozen=True)
class Guess:
    gain: float
    """Its chance of being right less that of a blind pick. Ties are shared."""
    variance: float
    """Of the gain, if the answer had been drawn at random."""


class Guesser(ABC):
    name: str

    def __init__(self) -> None:
        self._votes: dict[Hashable, float] = defaultdict(float)
        self._seen: Counter[Hashable] = Counter()

    @abstractmethod
    def cues(self, case: Case, option: int) -> Cues:
        """What it notices about that option."""

    @abstractmethod
    def hint(self, case: Case) -> str:
        """What gives the answer away."""

    def learn(self, cases: Iterable[Case], times: int = 1) -> None:
        """With `times` of -1 it forgets them."""
        for case in cases:
            for option in range(len(case.options)):
                surprise = (option == case.right) - 1 / len(case.options)
                for key, value in self.cues(case, option).items():
                    self._votes[key] += times * value * surprise
                    self._seen[key] += times

    def guess(self, case: Case) -> Guess:
        scores = [round(sum(self._weights(case, option).values()), 9) for option in range(len(case.options))]
        chance, share = 1 / len(scores), 1 / scores.count(max(scores))
        return Guess((scores[case.right] == max(scores)) * share - chance, chance * (share - chance))

    def _weights(self, case: Case, option: int) -> Cues:
        cues = self.cues(case, option).items()
        return {key: value * self._votes.get(key, 0) / (self._seen[key] + _PRIOR) for key, value in cues}


class RoleGuesser(Guesser):
    """Puts each quotation down to one of two parties, and learns which answers go with that."""

    name = "who usually says the quoted words"

    def __init__(self, parties: Parties) -> None:
        super().__init__()
        agree = sum(side * parties.lean(phrase, "") for phrase, side in _MANNERS.items()) >= 0
        self._lean = cache(lambda text, cluster: parties.lean(text, cluster) * (1 if agree else -1) + _manner(text))

    def cues(self, case: Case, option: int) -> Cues:
        question, text = case.question, case.options[option]
        if not (quotations := question.quotations + text.quotations):
            return {}
        # Of two quotations, this is positive if one party says both.
        party = math.prod(math.tanh(self._lean(quotation, case.item.cluster)) for quotation in quotations)
        frames = (len(question.quotations), question.frame, (question.frame, question.size))
        shape = len(question.quotations), len(text.quotations)
        return dict.fromkeys([shape, *((frame, text.frame, text.size) for frame in frames)], party)

    def hint(self, case: Case) -> str:
        quotations = case.question.quotations + case.options[case.right].quotations
        if not quotations:
            return "the other options are the other party's"
        return f"one party usually says {' and '.join(self._plainest(each, case) for each in quotations)}"

    def _plainest(self, quotation: str, case: Case) -> str:
        side = math.copysign(1, self._lean(quotation, case.item.cluster))
        words = tokens(quotation)
        runs = [" ".join(words[at : at + 3]) for at in range(max(1, len(words) - 2))]
        return _strongest(runs, lambda run: side * self._lean(run, case.item.cluster), 1)


def _manner(text: str) -> int:
    said = f" {plain(text)} "
    return sum(side for phrase, side in _MANNERS.items() if f" {phrase} " in said)


class WordGuesser(Guesser):
    """Learns which words, and pairs of words, go with each answer."""

    name = "words that go with one answer"

    def cues(self, case: Case, option: int) -> Cues:
        question, text = case.question, case.options[option]
        parts = [_words(each) for each in question.quotations + text.quotations]
        pairs = {(min(pair), max(pair)) for one, other in combinations(parts, 2) for pair in product(one, other)}
        groups: Sequence[tuple[str, ...]] = sorted(pairs) or [(word,) for part in parts for word in part] or [()]
        return {(question.frame, text.frame, text.size, words): 1 for words in groups}

    def hint(self, case: Case) -> str:
        weights: dict[str, float] = defaultdict(float)
        for key, weight in self._weights(case, case.right).items():
            assert isinstance(key[-1], tuple)
            for word in key[-1]:
                weights[word] += weight
        if not weights:
            return "it is the usual answer to this question"
        return f"the answer goes with {_strongest([*weights], weights.__getitem__, _NAMED)}"


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tokens(text)))[:_MOST_WORDS]


def _strongest(words: Sequence[str], weight: Callable[[str], float], most: int) -> str:
    best = sorted(dict.fromkeys(words), key=weight, reverse=True)[:most]
    return f"'{', '.join(best)}'"
