"""The lines that a question may ask about."""

from collections import defaultdict
from collections.abc import Sequence

from otoscope.authoring.questions.conversation import Conversation, KnownTurn
from otoscope.authoring.questions.words import tokens

Pools = dict[str, list[KnownTurn]]
"""Lines by speaker."""

_RUN, _FEWEST_RECORDINGS, _SHARE_OF_RECORDINGS = 4, 3, 0.25


class Statements:
    """Quotable lines, less stock phrases: anybody can guess who says "how can I help you today"."""

    def __init__(self, talks: Sequence[Conversation]) -> None:
        heard_in: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for talk in talks:
            for said in talk.said_by.values():
                for run in _runs(said):
                    heard_in[run].add(talk.cluster)
        often = max(_FEWEST_RECORDINGS, _SHARE_OF_RECORDINGS * len({talk.cluster for talk in talks}))
        self.stock: set[KnownTurn] = set()
        for line in (line for talk in talks for line in talk.lines):
            runs = _runs(line.quotation or "")
            if sum(len(heard_in[run]) >= often for run in runs) > 2 / 3 * len(runs):
                self.stock.add(line)

    def of(self, talk: Conversation) -> Pools:
        """A fresh copy, for the caller to draw from."""
        return {
            speaker: [line for line in talk.lines_of(speaker) if line.quotation and line not in self.stock]
            for speaker in talk.speakers
        }


def _runs(text: str) -> list[tuple[str, ...]]:
    words = tokens(text)
    return [tuple(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1)]
