"""Which party to a conversation would say some words, learnt from transcripts in which nobody's role is named."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from otoscope.authoring.questions.words import tokens
from otoscope.core.transcript import Transcript

_ROUNDS = 3
_PRIOR = 2
"""A word counts as said this often by nobody, so that one which was heard once tells little."""


class Parties:
    """One party opens most recordings, as an agent or an interviewer does. Everybody else is the other party."""

    def __init__(self, transcripts: Iterable[tuple[str, Transcript]]) -> None:
        """Each transcript comes with its cluster."""
        said: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for cluster, transcript in transcripts:
            for turn in transcript.spoken().turns:
                if turn.speaker:
                    said[cluster][turn.speaker].update(tokens(turn.text))
        self._votes: dict[str, dict[str, int]] = {}
        for cluster, (opener, *others) in ((name, own.values()) for name, own in said.items() if len(own) > 1):
            rest = set().union(*others)
            self._votes[cluster] = {word: (word in opener) - (word in rest) for word in sorted(opener | rest)}
        self._heard = Counter(word for votes in self._votes.values() for word in votes)
        self._total: Counter[str] = Counter()
        for votes in self._votes.values():
            self._total.update(votes)
        # A recording that the other party opened disagrees with the rest, and is turned round.
        for cluster in [*self._votes] * _ROUNDS:
            votes = self._votes[cluster]
            if sum(vote * (self._total[word] - vote) for word, vote in votes.items()) < 0:
                self._votes[cluster] = {word: -vote for word, vote in votes.items()}
                self._total.update({word: -2 * vote for word, vote in votes.items()})

    def lean(self, text: str, cluster: str) -> float:
        """Above 0 for one party and below for the other, going only by the other clusters."""
        own = self._votes.get(cluster, {})
        return sum(
            (self._total[word] - own.get(word, 0)) / (self._heard[word] - (word in own) + _PRIOR)
            for word in dict.fromkeys(tokens(text))
        )
