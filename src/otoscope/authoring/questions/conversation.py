"""What the annotations of one recording prove: which turns can be pointed at, and who came in when."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from otoscope.authoring.annotate.annotation import Annotation, Segment
from otoscope.authoring.questions.words import holds, plain, real_words, resembles, tokens
from otoscope.core.language import HAN, detect_language
from otoscope.core.span import Span, covered, crop, gaps
from otoscope.core.transcript import Transcript

MARGIN = 0.3
"""Seconds by which a labelled time may be off."""

_GUARD, _DIARISED_GUARD = 0.1, 0.5
"""Seconds kept between a span that names a speaker and anybody else's turn.

A diariser puts a quick change of speaker early or late, and gives words that overlap to one of the two.
"""
_SHORTEST_SPAN, _SAMPLE_SECONDS = 1.0, (1.5, 20.0)
_LEAST_PLAYED = 0.4
"""The share of a turn that a sample must be, so that it is not just a pause."""
_MOST_OVERLAP = 0.25
"""The share of a turn that others may talk over, for its words still to be heard."""
_QUOTATION_WORDS, _QUOTATION_CHARACTERS = (4, 20), (6, 30)
_REWORDED = 0.7
_ORDINALS = 10

# A quotation never bridges a tag, a sentence's end, or a transcriber's spelling such as H_T_M_L_.
_BREAK = re.compile(r"\[[^\]]*\]|<[^>]*>|\([^)]*\)|\S*_\S*|[\"“”「」]|(?<=[.?!])(?<!\b[A-Z][a-z]\.)\s+|(?<=[。？！；])")
_UNINTELLIGIBLE = re.compile(r"[\[<(][^\]>)]*(unk|unintel|inaudible|unclear|foreign|cross|speech|\?|\*|听不清)", re.I)
_INTRODUCED = re.compile(r"(?:name is|name's|this is|mr|mrs|ms|miss|dr) (\S+)(?: (\S+))?|我 [叫姓] (\S)")


@dataclass(frozen=True, eq=False)
class KnownTurn:
    """A whole turn by a known speaker, and the ways in which it can be pointed at."""

    segment: Segment
    speaker: str
    quotation: str | None
    """Words of it that no other turn has, or nearly has."""
    alone: Span | None
    """Its time, in tenths of a second, if nobody else is heard in it."""
    sample: Span | None
    """What can be played of it: its longest stretch in which nobody else is heard."""


class Conversation:
    def __init__(self, annotation: Annotation, cluster: str) -> None:
        self.annotation, self.name, self.cluster = annotation, annotation.name, cluster
        self.segments = [replace(s, speaker=None) if s.doubtful else s for s in annotation.segments]
        """A doubtful turn is an unknown voice here, so that no line, count or order rests on it."""
        self.spoken = [segment for segment in self.segments if segment.spoken]
        self.voiced = [s for s in self.segments if s.spoken or _UNINTELLIGIBLE.search(s.text)]
        """Speech, also where its words are not known."""
        self.speakers = list(dict.fromkeys(segment.speaker for segment in self.spoken if segment.speaker))
        self.language = detect_language(" ".join(segment.text for segment in self.spoken))
        self._plain = [plain(segment.text) for segment in self.spoken]
        self.said = " ".join(self._plain)
        runs: dict[str | None, list[str]] = defaultdict(list)
        for segment, text in zip(self.spoken, self._plain, strict=True):
            runs[segment.speaker].append(text)
        self.said_by = {speaker: " ".join(texts) for speaker, texts in runs.items()}

    @cached_property
    def transcript(self) -> Transcript:
        """A person's words stay a reference when a machine has told the speakers apart, but those speakers do not."""
        annotation = self.annotation
        return annotation.transcript(speakers=bool(annotation.words_by) or not annotation.speakers_by)

    @cached_property
    def lines(self) -> list[KnownTurn]:
        lines = [
            KnownTurn(segment, segment.speaker, self._quotation(at), self._alone(segment), self._sample(segment))
            for at, segment in enumerate(self.spoken)
            if segment.speaker and not segment.cut and real_words(segment.text)
        ]
        # A short sample serves only for a speaker who lacks two longer ones.
        short = [line for line in lines if line.sample and line.sample.duration < _SAMPLE_SECONDS[0]]
        longer = Counter(line.speaker for line in lines if line.sample and line not in short)
        lines = [replace(line, sample=None) if line in short and longer[line.speaker] > 1 else line for line in lines]
        return [line for line in lines if line.quotation or line.alone or line.sample]

    def lines_of(self, speaker: str) -> list[KnownTurn]:
        return [line for line in self.lines if line.speaker == speaker]

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Each speaker's place in the order of speaking, where it holds whether or not "mm-hmm" counts."""
        heard: dict[str | None, float] = {}
        clear: dict[str | None, float] = defaultdict(lambda: math.inf)
        for segment in self.voiced:
            heard.setdefault(segment.speaker, segment.span.start)
            if segment.speaker and _clear(segment):
                clear.setdefault(segment.speaker, segment.span.start)
        ranks = {}
        for speaker in self.speakers:
            others = [other for other in heard if other != speaker]
            before = [other for other in others if clear[other] + MARGIN < heard[speaker]]
            after = [other for other in others if clear[speaker] + MARGIN < heard[other]]
            if len(before) + len(after) == len(others) and len(before) < _ORDINALS and clear[speaker] < math.inf:
                ranks[speaker] = len(before) + 1
        return ranks

    def first_turn(self, speaker: str) -> Segment:
        return next(segment for segment in self.spoken if segment.speaker == speaker)

    def speakers_in(self, span: Span) -> int | None:
        """How many people speak in `span`; `None` if that hangs on a murmur, a turn at its edge or an unknown voice."""
        wider = Span(span.start - MARGIN, span.end + MARGIN)
        possible = {s.speaker for s in self.voiced if s.span.end > wider.start and s.span.start < wider.end}
        certain = {
            s.speaker for s in self.spoken if span.start <= s.span.start and s.span.end <= span.end and _clear(s)
        }
        return len(certain) if certain == possible and None not in possible else None

    def says_nothing_like(self, quotation: str) -> bool:
        """Neither in nearly the same words, nor in most of them in another order."""
        words = set(tokens(quotation))
        reworded = any(len(words.intersection(said.split())) >= _REWORDED * len(words) for said in self._plain)
        return not reworded and not any(resembles(said, quotation) for said in (self.said, *self.said_by.values()))

    @cached_property
    def names(self) -> set[str]:
        """Words that may be the names of this recording's people, which another recording's options must not hold."""
        introduced = {word for match in _INTRODUCED.findall(self.said) for word in match if word}
        texts = " . ".join(segment.text for segment in self.spoken)
        capitalised = re.findall(r"(?<=[\w,] )(?!I\b)[A-Z]\w+", texts)
        labelled = [segment.labels.get("name", "") for segment in self.spoken]
        return introduced | set(tokens(" ".join([*capitalised, *labelled])))

    def betrayed_by(self, text: str) -> bool:
        """Whether `text` has a speaker's id or name that the recording does not speak."""
        said = plain(text)
        return any(holds(said, secret) for secret in self._secrets)

    @cached_property
    def _secrets(self) -> set[str]:
        labels = [segment.labels for segment in self.annotation.segments]
        # An id such as "A" or "2" is also an ordinary word, and tells nobody anything.
        ids = {speaker for speaker in self.speakers if re.search(rf"[{HAN}]|\D.{{2}}|[^\W\d]\d", speaker)}
        names = {part for each in labels if (name := each.get("name")) for part in (name, *name.split()) if part[1:]}
        roles = {plain(each.get("role", "")) for each in labels}
        return {secret for secret in ids | names if not holds(self.said, secret) and plain(secret) not in roles}

    def _others(self, segment: Segment, among: list[Segment]) -> list[Span]:
        return [other.span for other in among if other.speaker != segment.speaker]

    def _alone(self, segment: Segment) -> Span | None:
        overlapped = any(other.overlap(segment.span) for other in self._others(segment, self.segments))
        return None if overlapped else self._longest_alone(segment)

    def _sample(self, segment: Segment) -> Span | None:
        span = self._longest_alone(segment)
        if span is None or span.duration < _LEAST_PLAYED * segment.span.duration:
            return None
        return Span(span.start, min(span.end, round(span.start + _SAMPLE_SECONDS[1], 1)))

    def _longest_alone(self, segment: Segment) -> Span | None:
        guard = _DIARISED_GUARD if self.annotation.speakers_by else _GUARD
        others = [Span(other.start - guard, other.end + guard) for other in self._others(segment, self.segments)]
        free = gaps([*others, Span(self.annotation.seconds, math.inf)], segment.span)
        if not (longest := max(free, key=lambda span: span.duration, default=None)):
            return None
        span = Span(math.ceil(round(longest.start * 10, 6)) / 10, math.floor(round(longest.end * 10, 6)) / 10)
        return span if span.duration >= _SHORTEST_SPAN else None

    def _quotation(self, at: int) -> str | None:
        segment = self.spoken[at]
        if covered(crop(self._others(segment, self.voiced), segment.span)) > _MOST_OVERLAP * segment.span.duration:
            return None
        rivals = [said for speaker, said in self.said_by.items() if speaker != segment.speaker]
        rivals += [" ".join(self._plain[:at]), " ".join(self._plain[at + 1 :])]
        for quotation in sorted(_quotable(segment.text), key=lambda text: -len(set(real_words(text)))):
            if holds(self._plain[at], quotation) and not any(resembles(said, quotation) for said in rivals):
                return quotation
        return None


def _clear(segment: Segment) -> bool:
    """Whether a word of it is certainly heard."""
    words = len(real_words(segment.text))
    return words >= 3 and segment.span.duration >= _SHORTEST_SPAN if segment.cut else words > 0


def _quotable(text: str) -> Iterator[str]:
    """Sentences, or equal parts of those that are too long to quote."""
    for sentence in _BREAK.split(text):
        chinese = detect_language(sentence) == "zh"
        fewest, most = _QUOTATION_CHARACTERS if chinese else _QUOTATION_WORDS
        units = re.findall(rf"[{HAN}][^\w]*|[^\s{HAN}]+\s*", sentence.strip())
        size = math.ceil(len(units) / math.ceil(len(units) / most)) if units else 1
        for start in range(0, len(units), size):
            part = " ".join("".join(units[start : start + size]).split()).strip(" ,.;:-，。；、")
            if len(set(real_words(part))) >= fewest:
                yield part
