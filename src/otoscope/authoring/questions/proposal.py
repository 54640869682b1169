"""A question as a model wrote it, and the checks that it must pass against the annotations."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from otoscope.authoring.annotate.annotation import Segment
from otoscope.authoring.asking import Unusable
from otoscope.authoring.questions.conversation import Conversation
from otoscope.authoring.questions.draft import HALLUCINATION, WRONG_SPEAKER
from otoscope.authoring.questions.tasks import QuestionType
from otoscope.authoring.questions.wording import WORDINGS
from otoscope.authoring.questions.words import holds, plain, tokens
from otoscope.core.language import QUOTED, detect_language, quotations_in
from otoscope.core.span import Span
from otoscope.core.target import Decoy
from otoscope.suites.cells import Seconds, as_seconds, as_text

SPEAKER = re.compile(r"<\s*S(\d{1,3})\s*>|(?<![A-Za-z\d])(?:(?:[Ss]peaker|说话人) ?S?|S)(\d{1,2})(?![A-Za-z\d])")

_SLACK = 1.0
"""Seconds by which a model may round a time."""
_TIME = r"(\d+:\d\d(?:\.\d+)?|\d+(?:\.\d+)?)"
_UNIT = r"\s*(?:s\b|secs?\b|seconds?\b|秒)"
_INTERVAL = re.compile(rf"{_TIME}(?:{_UNIT})?\s*(?:-|–|~|to|and|至|到)\s*{_TIME}({_UNIT})?")
_MOMENT = re.compile(rf"(?:\b(?:at|around|after|before|until) |[在第]){_TIME}({_UNIT})?")
_ORDER = re.compile(
    r"\b(first|second|third|fourth|last) (speaker|person|voice)|第[一二三四][个位](说话|发言|开口)", re.I
)
_NO_ANSWER = re.compile(r"(cannot|can't|not) be (determined|told)|(all|none|both) of the|无法(判断|确定)|以上", re.I)

_Text = Annotated[str, BeforeValidator(as_text), Field(min_length=1)]


class _Interval(BaseModel):
    start: Seconds
    end: Seconds
    quote: str = ""


class _Decoy(BaseModel):
    text: _Text
    kind: str = "decoy"


class Proposal(BaseModel):
    question: _Text
    answer: _Text
    evidence: list[_Interval] = Field(min_length=1)
    wrong_speaker: _Text | None = None
    hallucination: _Text | None = None
    wrong: list[_Text] = Field([], max_length=4)
    aliases: list[_Text] = []
    decoys: list[_Decoy] = []
    seen: list[_Interval] = []

    def distractors(self, task: QuestionType) -> tuple[Decoy, ...]:
        if task.short_answer:
            return tuple(Decoy(d.text, "superseded" if d.kind == "superseded" else "decoy") for d in self.decoys)
        if task.sees:
            return tuple(Decoy(text, "distractor") for text in self.wrong)
        kinds = {WRONG_SPEAKER: self.wrong_speaker, HALLUCINATION: self.hallucination}
        return tuple(Decoy(text, kind) for kind, text in kinds.items() if text)


def speakers_in(text: str) -> list[int]:
    return [int(match[1] or match[2]) for match in SPEAKER.finditer(text)]


def gist(text: str) -> str:
    """Equal for texts that differ only in case, punctuation or how they spell a speaker."""
    return plain(SPEAKER.sub(r"S\1\2", text)) or text


def checked(value: Any, talk: Conversation, task: QuestionType, language: str) -> tuple[Proposal, list[Segment]]:
    """The proposal and the turns that it cites. Raises `Unusable` with the first check that it fails."""
    try:
        proposal = Proposal.model_validate(value)
    except ValidationError as error:
        field = next(iter(error.errors()[0]["loc"]), None)
        raise Unusable(f"the field {field} is missing or malformed" if field else "it is not an object") from None
    cited = [segment for interval in proposal.evidence for segment in _cited(interval, talk)]
    for check in (_doubts, _form, _people, _quotations, _times):
        for fault in check(proposal, talk, task, cited):
            raise Unusable(fault)
    if detect_language(QUOTED.sub("", SPEAKER.sub("", proposal.question))) != language:
        raise Unusable("it is in another language")
    return proposal, cited


def _cited(interval: _Interval, talk: Conversation) -> list[Segment]:
    """The turns themselves: their times, and not the model's, become the evidence."""
    span = Span(interval.start, interval.end)
    inside = [s for s in talk.annotation.segments if s.span.overlap(span) > min(s.span.duration, span.duration) / 2]
    if not _annotated(span, inside):
        raise Unusable("a time interval is not in the annotations")
    for speaker in dict.fromkeys(segment.speaker for segment in inside):
        own = [segment for segment in inside if segment.speaker == speaker and segment.spoken]
        if holds(plain(" ".join(segment.text for segment in own)), interval.quote):
            own = [segment for segment in own if holds(plain(segment.text), interval.quote)] or own
            if any(segment.cut for segment in own):
                raise Unusable("it depends on a turn that is only partly in the recording")
            return own
    named = " ".join(re.findall(r"\w+", interval.quote.casefold()))
    if sounds := [s for s in inside if holds(plain(_sounds(s)), named)]:
        return sounds
    elsewhere = any(holds(said, interval.quote) for said in talk.said_by.values())
    raise Unusable(
        "a quotation is not said in its time interval" if elsewhere else "a quotation is not in the annotations"
    )


def _sounds(segment: Segment) -> str:
    tags = re.findall(r"\[([^\]]+)\]", segment.text)
    return " ".join([*tags, *(segment.labels.get(name, "") for name in ("sound_events", "paralinguistics"))])


def _annotated(span: Span, segments: Sequence[Segment]) -> bool:
    """Whether `span` begins and ends in those turns."""
    return span.duration >= 0 and all(
        any(s.span.start - _SLACK <= edge <= s.span.end + _SLACK for s in segments) for edge in (span.start, span.end)
    )


def _doubts(proposal: Proposal, talk: Conversation, task: QuestionType, cited: Sequence[Segment]) -> Iterator[str]:
    texts = (proposal.question, proposal.answer, proposal.wrong_speaker or "")
    quotations = [each for text in texts for each in quotations_in(text)]
    times = list(_spans(QUOTED.sub("", proposal.question), talk))
    for turn in (segment for segment in talk.annotation.segments if segment.doubtful):
        pointed_at = any(turn.span.start < span.end and turn.span.end > span.start for span in times)
        if turn in cited or pointed_at or any(holds(plain(turn.text), quotation) for quotation in quotations):
            yield "it depends on a doubtful turn"


def _form(proposal: Proposal, talk: Conversation, task: QuestionType, cited: Sequence[Segment]) -> Iterator[str]:
    wrong = [distractor.text for distractor in proposal.distractors(task)]
    right = {gist(text) for text in (proposal.answer, *proposal.aliases)}
    if not all(any(char.isalnum() for char in text) for text in (proposal.question, proposal.answer, *wrong)):
        yield "the question or an option has no words"
    if len(wrong) < {"spoken": 0, "speaker": 1, "av": 2}[task.family]:
        yield "it has too few wrong options"
    if len(right | {gist(text) for text in wrong}) < len(right) + len(wrong):
        yield "two options are the same"
    unknowns = {plain(wording.unknown) for wording in WORDINGS.values()} | {"unknown"}
    if any(_NO_ANSWER.search(text) or plain(text) in unknowns for text in (proposal.answer, *wrong)):
        yield "an option is no answer"
    asked = plain(proposal.question)
    if holds(asked, proposal.answer) and not any(holds(asked, text) for text in wrong):
        yield "the question holds its answer"
    if task.short_answer and len(tokens(proposal.answer)) > 12:
        yield "the answer is not short"
    heard = plain(" ".join(segment.text for segment in cited))
    if task.extractive and not any(holds(heard, text) for text in (proposal.answer, *proposal.aliases)):
        yield "the answer is not in its evidence"
    if any(d.kind == "superseded" and not holds(talk.said, d.text) for d in proposal.distractors(task)):
        yield "a superseded value is not in the annotations"
    if task.sees and not proposal.seen:
        yield "it has no evidence in the video"
    if task.sees and not all(s.start < min(s.end, talk.annotation.seconds) for s in proposal.seen):
        yield "a time interval is not in the video"
    if task.sees and any(seen.end > talk.annotation.seconds + _SLACK for seen in proposal.seen):
        yield "a time interval is not in the video"


def _people(proposal: Proposal, talk: Conversation, task: QuestionType, cited: Sequence[Segment]) -> Iterator[str]:
    texts = [proposal.question, proposal.answer, *proposal.aliases, *(d.text for d in proposal.distractors(task))]
    numbers = {number for text in texts for number in speakers_in(text)}
    if any(talk.betrayed_by(SPEAKER.sub(" ", text)) for text in texts):
        yield "it has a speaker's id or name that the recording does not speak"
    if numbers and task.family != "speaker":
        yield "it has a speaker's label"
    if not numbers <= set(range(1, len(talk.speakers) + 1)):
        yield "it names a speaker who is not in the annotations"
    if any(map(_ORDER.search, texts)) and len(talk.ranks) < max(1, len(talk.speakers)):
        yield "it names a speaker by an order that the annotations leave open"
    if task.one_speaker:
        if not (asked := speakers_in(proposal.question)):
            yield "it does not say which speaker it is about"
        elif not {talk.speakers[number - 1] for number in asked} & {segment.speaker for segment in cited}:
            yield "its evidence is another speaker's"


def _quotations(proposal: Proposal, talk: Conversation, task: QuestionType, cited: Sequence[Segment]) -> Iterator[str]:
    """Wrong options may be made up, and a video's answer may be read off the screen."""
    texts = [proposal.question, *[proposal.answer] * (not task.sees), proposal.wrong_speaker or ""]
    for position, text in enumerate(texts):
        for quotation in quotations_in(text):
            sayers = [speaker for speaker, said in talk.said_by.items() if holds(said, quotation)]
            if not sayers:
                yield "a quotation is not in the annotations"
            elif position == 0 and len(sayers) > 1:
                yield "it quotes words that two people say"


def _times(proposal: Proposal, talk: Conversation, task: QuestionType, cited: Sequence[Segment]) -> Iterator[str]:
    for span in _spans(QUOTED.sub("", proposal.question), talk):
        heard = {s.speaker for s in talk.voiced if s.span.start < span.end and s.span.end > span.start}
        if span.end > talk.annotation.seconds + _SLACK or not (task.sees or _annotated(span, talk.annotation.segments)):
            yield "a time interval is not in the annotations"
        elif task.one_speaker and len(heard) > 1:
            yield "it points at a time in which two people speak"


def _spans(question: str, talk: Conversation) -> Iterator[Span]:
    """A bare number is a quantity, and "at 10:30" is a time of day where the recording is shorter than that."""
    intervals = [(match[1], match[2], match[3]) for match in _INTERVAL.finditer(question)]
    moments = [(match[1], match[1], match[2]) for match in _MOMENT.finditer(question)]
    for start, end, unit in (*intervals, *moments):
        try:
            span = Span(as_seconds(start), as_seconds(end))
        except ValueError:
            continue
        if unit or (":" in end and (end.startswith("0") or span.start <= talk.annotation.seconds)):
            yield span
