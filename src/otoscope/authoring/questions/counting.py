"""SC: how many people speak, in the whole recording or in a stretch of it?"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

from otoscope.authoring.annotate.annotation import Segment
from otoscope.authoring.questions.balance import Balance, Fact
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.draft import HALLUCINATION, WRONG_SPEAKER, Draft
from otoscope.authoring.questions.references import sample_names
from otoscope.authoring.questions.tasks import TASKS
from otoscope.authoring.questions.wording import QuestionPhrases
from otoscope.core.item import Clip
from otoscope.core.span import Span
from otoscope.core.target import Decoy

_SHORTEST, _LONGEST = 4, 30
_STEP = 1.25
"""Stretches are balanced against those within this factor of their length, since a longer one holds more people."""


def counting(talks: Sequence[Conversation], wording: QuestionPhrases, balance: Balance) -> None:
    facts = []
    for talk in talks:
        whole = Span(0, math.inf)
        if count := talk.speakers_in(whole):
            facts.append(
                Fact(str(count), None, partial(_drafts, talk, whole, count, {None: wording.ask("SC")}, wording))
            )
        else:
            balance.passed_over["SC", "the number of speakers hangs on a murmur or an unlabelled turn"] += 1
        facts += _stretches(talk, wording, balance.random)
    balance.take_evenly("SC", facts, lambda value: [str(n) for n in (int(value) - 1 or 3, int(value) + 1)])


def _stretches(talk: Conversation, wording: QuestionPhrases, random: Random) -> Iterator[Fact]:
    """From a turn's start to a turn's end. Those that look alike and have one answer share no time."""
    quotations = {line.segment.span: line.quotation for line in talk.lines}
    edges = [
        (first, last)
        for at, first in enumerate(talk.spoken)
        for last in talk.spoken[at : at + 2 * _LONGEST]
        if _SHORTEST <= last.span.end - first.span.start <= _LONGEST
    ]
    used: dict[object, list[Span]] = defaultdict(list)
    for first, last in random.sample(edges, len(edges)):
        span = Span(math.floor(round(first.span.start * 10, 6)) / 10, math.ceil(round(last.span.end * 10, 6)) / 10)
        if span.end > talk.annotation.seconds or not (count := talk.speakers_in(span)):
            continue
        quoted = [quotations.get(each.span) if _only(talk, each, span, count) else None for each in (first, last)]
        questions = _questions(span, quoted[0], None if last is first else quoted[1], wording)
        opens = first.speaker in talk.ranks and first is talk.first_turn(first.speaker or "")
        rank = talk.ranks[first.speaker or ""] if opens else None
        if rank:
            ordinal = wording.ordinals[rank - 1]
            questions["speaker_index"] = wording.ask("SC speaker_index", ordinal=ordinal, end=span.end)
        stratum = (math.floor(math.log(span.duration, _STEP)), rank, *questions)
        if not any(span.overlap(other) for other in used[count, *questions]):
            used[count, *questions].append(span)
            yield Fact(str(count), stratum, partial(_drafts, talk, span, count, questions, wording))


def _only(talk: Conversation, edge: Segment, span: Span, count: int) -> bool:
    """Whether the count is the same wherever in the turn `edge` its quotation lies."""
    inner = Span(edge.span.end, span.end) if edge.span.start - span.start < 0.1 else Span(span.start, edge.span.start)
    others = {s.speaker for s in talk.voiced if s.speaker != edge.speaker and s.span.overlap(edge.span)}
    return not others or (inner.duration > 0 and talk.speakers_in(inner) == count)


def _questions(span: Span, first: str | None, last: str | None, wording: QuestionPhrases) -> dict[str | None, str]:
    questions: dict[str | None, str] = {
        "no_index": wording.ask("SC no_index", sample=sample_names(wording)[1]),
        "time_index": wording.ask("SC time_index", time=wording.during(span)),
    }
    if first and last:
        quoted = {"first": wording.quote(first), "last": wording.quote(last)}
        questions["transcript_index"] = wording.ask("SC transcript_index", **quoted)
        questions["complex_index"] = wording.ask("SC complex_index", **quoted, end=span.end)
    return questions


def _drafts(
    talk: Conversation,
    span: Span,
    count: int,
    questions: dict[str | None, str],
    wording: QuestionPhrases,
    wrong: Sequence[str],
) -> list[Draft]:
    heard = [segment for segment in talk.spoken if segment.span.overlap(span)]
    firsts = {segment.speaker: segment.span for segment in reversed(heard)}
    return [
        Draft(
            talk=talk,
            task=TASKS["SC"],
            language=wording.language,
            fact=repr(span),
            scheme=scheme,
            question=question,
            answer=str(count),
            # Too many is a voice that is not there; too few takes one person for another.
            distractors=tuple(Decoy(value, HALLUCINATION if int(value) > count else WRONG_SPEAKER) for value in wrong),
            evidence=(span,) if scheme else tuple(firsts.values()),
            clips=(Clip(sample_names(wording)[0], span),) if scheme == "no_index" else (),
            clips_only=scheme == "no_index",
        )
        for scheme, question in questions.items()
    ]
