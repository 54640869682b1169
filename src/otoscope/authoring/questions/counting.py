"""SC: how many people speak, in the whole recording or in a stretch of it?"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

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

_LENGTHS = (4, 6, 8, 12, 16, 24)
"""Whole seconds, so that another recording may have another answer to the same question."""
_MOST_STARTS = 120


def counting(talks: Sequence[Conversation], wording: QuestionPhrases, balance: Balance) -> None:
    wholes, stretches = [], []
    for talk in talks:
        if whole := _fact(talk, Span(0, math.inf), None, wording.ask("SC"), wording):
            wholes.append(whole)
        else:
            balance.passed_over["SC", "a backchannel or an unlabelled turn could change the number of speakers"] += 1
        stretches += [_fact(talk, *asked, wording) for asked in _stretches(talk, wording)]
    balance.add_evenly(filter(None, stretches))
    quoted = [_fact(talk, *asked, wording) for talk in talks for asked in _between_quotations(talk, wording)]
    for fact in (*balance.add_evenly(wholes), *filter(None, quoted)):
        balance.spare += fact.ask([str(int(fact.value) - 1 or 3), str(int(fact.value) + 1)])


def _stretches(talk: Conversation, wording: QuestionPhrases) -> Iterator[tuple[Span, str, str]]:
    seconds = math.floor(talk.annotation.seconds)
    for length in _LENGTHS:
        for start in range(0, seconds - length + 1, math.ceil(seconds / _MOST_STARTS) or 1):
            span = Span(float(start), float(start + length))
            yield span, "time_index", wording.ask("SC time_index", time=wording.during(span))
            if start % (length // 2) == 0:
                yield span, "no_index", wording.ask("SC no_index", sample=sample_names(wording)[1])
    for speaker, rank in talk.ranks.items():
        opening = talk.first_turn(speaker).span.start
        for end in range(math.ceil(opening) + min(_LENGTHS), min(math.ceil(opening) + max(_LENGTHS), seconds)):
            question = wording.ask("SC speaker_index", ordinal=wording.ordinals[rank - 1], end=end)
            yield Span(opening, float(end)), "speaker_index", question


def _between_quotations(talk: Conversation, wording: QuestionPhrases) -> Iterator[tuple[Span, str, str]]:
    """These have no twins: two quotations may show by their wording that two people speak."""
    for first, last in pairwise(line for line in talk.lines if line.quotation):
        span = Span(first.segment.span.start, math.ceil(round(last.segment.span.end * 10, 6)) / 10)
        if span.end <= talk.annotation.seconds and _apart(talk, first.segment) and _apart(talk, last.segment):
            quoted = {"first": wording.quote(first.quotation or ""), "last": wording.quote(last.quotation or "")}
            yield span, "transcript_index", wording.ask("SC transcript_index", **quoted)
            yield span, "complex_index", wording.ask("SC complex_index", **quoted, end=span.end)


def _apart(talk: Conversation, edge: Segment) -> bool:
    """Whether the count is the same wherever in the turn `edge` its quotation lies."""
    return not any(s.speaker != edge.speaker and s.span.overlap(edge.span) for s in talk.voiced)


def _fact(talk: Conversation, span: Span, scheme: str | None, question: str, wording: QuestionPhrases) -> Fact | None:
    count = talk.speakers_in(span)
    # A longer clip holds more people, which a model could tell without telling voices apart.
    stratum = question, span.duration if scheme == "no_index" else None
    return Fact(str(count), stratum, partial(_drafts, talk, span, count, scheme, question, wording)) if count else None


def _drafts(
    talk: Conversation,
    span: Span,
    count: int,
    scheme: str | None,
    question: str,
    wording: QuestionPhrases,
    wrong: Sequence[str],
) -> list[Draft]:
    firsts = {segment.speaker: segment.span for segment in reversed(talk.spoken)}
    draft = Draft(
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
    return [draft]
