"""The turns that questions about speakers draw on: those that either party could have said, as far as there are any."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from random import Random

from otoscope.authoring.questions.balance import ANSWERABLE
from otoscope.authoring.questions.conversation import Conversation, KnownTurn
from otoscope.authoring.questions.references import Anchor, draw_anchor
from otoscope.authoring.questions.words import tokens
from otoscope.authoring.roles import Parties
from otoscope.core.span import Span


class Telling:
    """How plainly the words of a stretch show who says them, from 0 to 1.

    Twins defeat a guesser who hears nothing, but not one who hears a sample's words and knows who usually says them.
    """

    def __init__(self, talks: Iterable[Conversation]) -> None:
        self._parties = cache(lambda: Parties((talk.cluster, talk.annotation.transcript()) for talk in talks))
        self._known: dict[tuple[Conversation, Span], float] = {}

    def of(self, talk: Conversation, span: Span) -> float:
        if (talk, span) not in self._known:
            said = " ".join(segment.text for segment in talk.spoken if segment.span.overlap(span))
            lean = math.tanh(abs(self._parties().lean(said, talk.cluster)))
            self._known[talk, span] = 1 if talk.names.intersection(tokens(said)) else lean
        return self._known[talk, span]


@dataclass(frozen=True)
class Pool:
    talk: Conversation
    anchors: list[Anchor]

    @classmethod
    def of(cls, talk: Conversation, telling: Telling, size: int, random: Random) -> "Pool":
        """Of each speaker, the `size` least telling turns that can be played, and as many that can be quoted."""
        ranked = sorted(
            random.sample(talk.lines, len(talk.lines)), key=lambda line: telling.of(talk, line.segment.span)
        )
        kept: set[KnownTurn] = set()
        for own in ([line for line in ranked if line.speaker == speaker] for speaker in talk.speakers):
            kept.update([line for line in own if line.sample][:size], [line for line in own if line.quotation][:size])
        return cls(talk, [Anchor(talk, line.speaker, line) for line in talk.lines if line in kept])

    def quoted(self) -> list[Anchor]:
        return [anchor for anchor in self.anchors if "transcript_index" in anchor.schemes]

    def anchor(self, said: Anchor, random: Random) -> Anchor:
        """Its speaker, known by another turn."""
        others = {*self.talk.lines} - {anchor.line for anchor in self.anchors}
        return draw_anchor(self.talk, said.speaker, random, avoid={said.line, *others})

    def voices(self, speaker: str, avoid: Collection[Anchor]) -> list[Anchor]:
        return [a for a in self.anchors if a.speaker == speaker and "no_index" in a.schemes and a not in avoid]

    def samples(self, speaker: str, random: Random, avoid: Collection[Anchor] = ()) -> list[Anchor]:
        """A voice sample of `speaker`, then one each of a few others; none unless there are two."""
        others = [other for other in self.talk.speakers if other != speaker]
        own, *theirs = (self.voices(each, avoid) for each in (speaker, *random.sample(others, len(others))))
        drawn = [random.choice(voices) for voices in (own, *theirs) if voices]
        return drawn[:ANSWERABLE] if own and any(theirs) else []

    def in_each_place(self, anchor: Anchor, random: Random) -> list[list[Anchor]]:
        """Lists of samples, drawn afresh, with the anchor's speaker first in one, second in the next, and so on."""
        draws = [self.samples(anchor.speaker, random, [anchor]) for _ in range(ANSWERABLE)]
        return [[*draw[1 : at + 1], draw[0], *draw[at + 1 :]] for at, draw in enumerate(draws) if at < len(draw)]
