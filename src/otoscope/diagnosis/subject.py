"""An item under investigation: where its evidence lies, and who else speaks."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from otoscope.analysis.spoken_values import expected_values, has_values, missed_values, says, turns_saying
from otoscope.conditions.references import clock_in, depends_on_speaker_order
from otoscope.core.item import Item
from otoscope.core.result import Result
from otoscope.core.span import Span, covered, crop, support
from otoscope.core.target import LETTERS, Calls, ShortAnswer, TextTarget
from otoscope.core.transcript import Transcript, Turn
from otoscope.runs.execute import Task
from otoscope.scoring.text.normalise import fold
from otoscope.scoring.text.passage import content_words
from otoscope.scoring.text.short_answer import mentions_answer
from otoscope.scoring.text.yes_no import polarity

_MARGIN = 0.2
_LONGEST_TURN = 15
"""Seconds up to which evidence is widened to the whole of its turn."""
_MOST_WORDS_GIVEN = 4


@dataclass(frozen=True)
class Subject:
    task: Task
    """The one that showed the model the recording as it is."""
    result: Result
    transcript: Transcript | None
    """The reference, or else a recogniser's in its place."""
    found: tuple[Span, ...] = ()
    """Evidence that halving found."""

    @property
    def item(self) -> Item:
        return self.task.item

    @property
    def whole(self) -> Span:
        recording = self.task.media.recording
        return recording.audio.span if recording else Span(0, 0)

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        return self.transcript.spoken().turns if self.transcript else ()

    @cached_property
    def timed_turns(self) -> list[tuple[Turn, Span]]:
        return [(turn, turn.span) for turn in self.turns if turn.span]

    @cached_property
    def answer_turns(self) -> tuple[Turn, ...]:
        """Those that say the answer. "Yes" is said all through a call, and locates nothing."""
        if has_values(self.item.target):
            places = {at for value in expected_values(self.item.target) for at in turns_saying(value, self.turns)}
            return tuple(self.turns[at] for at in sorted(places))
        if not isinstance(self.item.target, TextTarget) or polarity(self.item.answer) is not None:
            return ()
        return tuple(turn for turn in self.turns if mentions_answer(self.item.target, turn.text))

    @property
    def says_the_answer(self) -> bool:
        """Whether the transcript does. Of a call or a form, it must say every value that the reply lacks."""
        missed = missed_values(self.result.score)
        return bool(self.answer_turns) and all(turns_saying(value, self.turns) for value in missed)

    @cached_property
    def evidence_turns(self) -> tuple[Turn, ...]:
        spans = self.item.evidence.audio or self.found
        if not (spans and self.timed_turns):
            return self._request_turns() if has_values(self.item.target) else self.answer_turns
        return tuple(turn for turn, span in self.timed_turns if any(_mostly_within(span, each) for each in spans))

    @cached_property
    def evidence(self) -> tuple[Span, ...]:
        """In whole turns where they are known, with a margin that reaches into no other."""
        given = self.item.evidence.audio or self.found
        turns = [turn.span for turn in self.evidence_turns if turn.span]
        if given:
            turns = [span for span in turns if span.duration <= _LONGEST_TURN]
        return self._with_margins([*given, *turns])

    @cached_property
    def needed(self) -> tuple[Span, ...]:
        """The evidence, and what else must be heard first for "the second speaker" to stay the second."""
        if not (self.evidence and depends_on_speaker_order(self.item)):
            return self.evidence
        firsts = {turn.speaker: span for turn, span in reversed(self.timed_turns)}
        earlier = [span for span in firsts.values() if span.start < self.evidence[-1].end]
        return support([*self.evidence, *self._with_margins(earlier)])

    @cached_property
    def can_be_rearranged(self) -> bool:
        """Not where the answer or the picture is tied to the recording's clock, or to an order that is unknown."""
        unordered = depends_on_speaker_order(self.item) and not any(turn.speaker for turn, _ in self.timed_turns)
        timed = clock_in(self.item, self.whole.duration) or self.task.condition.sees
        return not (unordered or timed)

    @cached_property
    def competing_turns(self) -> tuple[Turn, ...]:
        """The turns of other speakers that hold the words which the model gave as its answer."""
        spoken = Counter[str | None]()
        for turn in [each for each in self.evidence_turns if each in self.answer_turns] or self.evidence_turns:
            spoken[turn.speaker] += len(turn.text)
        if not spoken:
            return ()
        others = [turn for turn in self.turns if turn.speaker not in (None, spoken.most_common(1)[0][0])]
        saying = tuple(turn for turn in others if self._gives_the_reply(turn))
        return saying or (tuple(others[:1]) if self.result.score.error_kind == "wrong_speaker" else ())

    def with_evidence(self, found: Sequence[Span]) -> "Subject":
        return replace(self, found=tuple(found))

    def _request_turns(self) -> tuple[Turn, ...]:
        """A bare value needs the question before it, and a call the turn that comes nearest to its tool's name."""
        turns, target = self.turns, self.item.target
        places = {at for at, turn in enumerate(turns) if turn in self.answer_turns}
        for at in [at for at in places if len(content_words(fold(turns[at].text))) <= _MOST_WORDS_GIVEN]:
            places.update([before for before in range(at) if turns[before].speaker != turns[at].speaker][-1:])
        called = {call.name for call in target.calls} if isinstance(target, Calls) else set()
        for tool in (tool for tool in self.item.tools if tool.name in called):
            about = content_words(fold(f"{re.sub(r'[_.]|(?<=[a-z])(?=[A-Z])', ' ', tool.name)} {tool.description}"))
            shared = [len(about & content_words(fold(turn.text))) for turn in turns]
            places.update([shared.index(max(shared))] if any(shared) else [])
        return tuple(turns[at] for at in sorted(places))

    def _gives_the_reply(self, turn: Turn) -> bool:
        item, given = self.item, self.result.score.extracted or ""
        if not isinstance(item.target, TextTarget):
            return any(says(wrong.given, turn.text) for wrong in self.result.score.wrong_fields if wrong.given)
        if item.options and len(given) == 1:
            given = item.options[LETTERS.index(given)]
        own = content_words(fold(given)) - content_words(fold(item.question))
        if not own or polarity(given) is not None:
            return False
        brief = len(own) <= _MOST_WORDS_GIVEN
        return mentions_answer(ShortAnswer(given), turn.text) or (brief and own <= content_words(fold(turn.text)))

    def _with_margins(self, spans: Sequence[Span]) -> tuple[Span, ...]:
        edges = [edge for _, span in self.timed_turns for edge in (span.start, span.end)]

        def widened(span: Span) -> Span:
            before = min((span.start - edge for edge in edges if edge < span.start), default=2 * _MARGIN)
            after = min((edge - span.end for edge in edges if edge > span.end), default=2 * _MARGIN)
            return Span(span.start - min(_MARGIN, before / 2), span.end + min(_MARGIN, after / 2))

        return support(crop(map(widened, support(spans)), self.whole))


def _mostly_within(turn: Span, evidence: Span) -> bool:
    return turn.overlap(evidence) > min(turn.duration, evidence.duration) / 2


def share_of(spans: Sequence[Span], whole: Span) -> float:
    return covered(spans) / whole.duration if whole.duration else 1.0
