"""Guessers that hear nothing. Each learns from other recordings' items what wording goes with being right."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from otoscope.authoring.questions.words import tokens
from otoscope.authoring.roles import Parties
from otoscope.authoring.screen.templates import Case

Cues = Mapping[tuple[Hashable, ...], float]

_MOST_WORDS, _PRIOR, _NAMED = 24, 4, 4
_PERSONS = dict.fromkeys(("you", "your", "您", "你"), 0.5) | dict.fromkeys(("i", "my", "me", "我"), -0.5)
"""Without transcripts there is still this: whoever serves speaks of "you", and whoever is served of "me"."""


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
        self._parties = parties

    def cues(self, case: Case, option: int) -> Cues:
        question, text = case.question, case.options[option]
        if not (quotations := question.quotations + text.quotations):
            return {}
        # Of two quotations, this is positive if one party says both.
        party = math.prod(math.tanh(self._lean(quotation, case)) for quotation in quotations)
        frames = (len(question.quotations), question.frame, (question.frame, question.size))
        return {(frame, text.frame, text.size): party for frame in frames}

    def hint(self, case: Case) -> str:
        quotations = case.question.quotations + case.options[case.right].quotations
        words = (_strongest(tokens(quotation), lambda word: abs(self._lean(word, case)), 2) for quotation in quotations)
        return (
            f"one party usually says {' and '.join(words)}" if quotations else "the other options are another party's"
        )

    def _lean(self, text: str, case: Case) -> float:
        if len(self._parties) > 2:
            return self._parties.lean(text, case.item.cluster)
        return sum(_PERSONS.get(word, 0) for word in tokens(text))


class WordGuesser(Guesser):
    """Learns which words, and pairs of words, go with each answer."""

    name = "words that go with one answer"

    def cues(self, case: Case, option: int) -> Cues:
        question, text = case.question, case.options[option]
        parts = [list(dict.fromkeys(tokens(each)))[:_MOST_WORDS] for each in question.quotations + text.quotations]
        pairs = {(min(pair), max(pair)) for one, other in combinations(parts, 2) for pair in product(one, other)}
        groups = sorted(pairs) or [(word,) for part in parts for word in part] or [()]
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


def _strongest(words: Sequence[str], weight: Callable[[str], float], most: int) -> str:
    best = sorted(dict.fromkeys(words), key=weight, reverse=True)[:most]
    return f"'{', '.join(best)}'"
