"""Giving a diarizer's speakers to words by their times, and marking the turns that it may have wrong."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import itemgetter

from otoscope.authoring.annotate.annotation import Segment
from otoscope.authoring.annotate.speakers import with_unheard
from otoscope.core.audio import Audio
from otoscope.core.request import Ask, Request, Role, one_message
from otoscope.core.span import Span, covered, crop, gaps, support
from otoscope.core.transcript import Turn
from otoscope.scoring.text.recognised import words_of

_SWITCH, _SWITCH_AT_PAUSE, _PAUSE = 1.5, 0.5, 0.3
"""What a change of speaker within a sentence costs, in words: more than one, except at a pause of that many seconds."""
_WEAK = 0.25
"""What doubtful time counts for."""
_SURE, _HEARD = 0.75, 0.3
"""A turn is sure if that share of its speech is surely its speaker's, and speech fills at least this share of it."""
_EDGE = 0.4
"""Seconds by which a recogniser may miss a turn's edge."""
_BREATH, _LONGEST = 0.5, 15.0
"""Seconds. One speaker's sentences are joined across a shorter pause, up to that length."""


@dataclass(frozen=True)
class Diarization:
    speech: dict[str, tuple[Span, ...]]
    unsure: tuple[Span, ...]

    @classmethod
    def of(cls, turns: Sequence[Turn]) -> "Diarization":
        """From a diarizer's reply. Speakers are numbered in the order in which they are first heard."""
        timed = sorted(
            ((turn.span, turn.speaker) for turn in turns if turn.span and turn.span.duration > 0), key=itemgetter(0)
        )

        def spans(speaker: str | None) -> tuple[Span, ...]:
            return support(span for span, name in timed if name == speaker)

        return cls({new: spans(old) for old, new in _numbered(name for _, name in timed).items()}, spans(None))

    @property
    def turns(self) -> list[Turn]:
        pairs = sorted((span, speaker) for speaker, own in self.speech.items() for span in own)
        return [Turn("", speaker, span) for span, speaker in pairs]

    def within(self, span: Span) -> "Diarization":
        return Diarization({name: crop(own, span) for name, own in self.speech.items()}, crop(self.unsure, span))

    def marked(self, segment: Segment) -> Segment:
        here = self.within(segment.span)
        heard = covered(span for own in here.speech.values() for span in own)
        sure = here.sure_seconds(segment.speaker) >= _SURE * heard > _SURE * _HEARD * segment.span.duration
        return replace(segment, doubtful=not sure)

    def sure_seconds(self, speaker: str | None) -> float:
        return covered(gap for span in self.speech.get(speaker or "", ()) for gap in gaps(self.unsure, span))


async def diarize(ask: Ask, audio: Audio) -> Diarization:
    return Diarization.of((await ask(Request(Role.DIARIZER, one_message(audio), timed=True))).turns)


def spoken_turns(sentences: Sequence[Sequence[Turn]], who: Diarization) -> list[Segment]:
    """Turns from a recogniser's timed words."""
    parts = [part for words in sentences for part in _split(words, who) if part.spoken]
    joined: list[Segment] = []
    for part in map(who.marked, _fitted(parts, who)):
        if joined and _continues(last := joined[-1], part):
            joined[-1] = replace(last, span=Span(last.span.start, part.span.end), text=last.text + part.text)
        else:
            joined.append(part)
    said = [replace(segment, text=words_of(segment.text)) for segment in joined]
    # A voice that says no word at all is as likely a noise as a person.
    names = _numbered(segment.speaker for segment in said)
    turns = (each if each.spoken else who.marked(each) for each in with_unheard(said, who.turns))
    return [
        replace(turn, speaker=names.get(turn.speaker), doubtful=turn.doubtful or turn.speaker not in names)
        for turn in turns
    ]


def _numbered(speakers: Iterable[str | None]) -> dict[str | None, str]:
    return {name: f"speaker{number}" for number, name in enumerate(dict.fromkeys(filter(None, speakers)), 1)}


def _continues(last: Segment, part: Segment) -> bool:
    close = part.span.start - last.span.end < _BREATH and part.span.end - last.span.start <= _LONGEST
    return close and (last.speaker, last.doubtful) == (part.speaker, part.doubtful)


def _split(words: Sequence[Turn], who: Diarization) -> Iterator[Segment]:
    """A sentence, cut where its speaker changes."""
    timed = [Segment(word.span, word.text) for word in words if word.span]
    speakers = iter(_speakers(timed, who))
    for speaker, group in groupby(timed, key=lambda _: next(speakers)):
        run = list(group)
        yield Segment(Span(run[0].span.start, run[-1].span.end), "".join(word.text for word in run), speaker)


def _speakers(words: Sequence[Segment], who: Diarization) -> Sequence[str | None]:
    """The speakers that best fit the words, less the cost of each change, by Viterbi's algorithm."""
    whole = Span(words[0].span.start, words[-1].span.end)
    near = who.within(Span(whole.start - _EDGE, whole.end + _EDGE))
    # Where nothing else decides, as where the diarizer heard no speech, the nearest speaker comes first.
    names = sorted(who.speech, key=lambda name: min(span.distance(whole) for span in who.speech[name]))
    if not names:
        return [None] * len(words)
    best: dict[str, tuple[float, tuple[str, ...]]] = dict.fromkeys(names, (0, ()))
    for before, word in pairwise([words[0], *words]):
        cost = _SWITCH if word.span.start - before.span.end < _PAUSE else _SWITCH_AT_PAUSE
        lead, leader = max(best.values(), key=lambda path: path[0])
        here = near.within(word.span)
        heard = covered(span for own in here.speech.values() for span in own) or 1
        for name, path in best.items():
            score, speakers = path if path[0] >= lead - cost else (lead - cost, leader)
            fit = _WEAK * covered(here.speech[name]) + (1 - _WEAK) * here.sure_seconds(name)
            best[name] = (score + fit / heard, (*speakers, name))
    return max(best.values(), key=lambda path: path[0])[1]


def _fitted(parts: Sequence[Segment], who: Diarization) -> Iterator[Segment]:
    """With the diarizer's edges, which are the finer. No turn grows into another's words."""
    earliest = 0.0
    for at, part in enumerate(parts):
        start, end = part.span.start, part.span.end
        latest = max(end, parts[at + 1].span.start) if at + 1 < len(parts) else end + _EDGE
        room = Span(max(earliest, start - _EDGE), min(latest, end + _EDGE))
        own = crop((span for span in who.speech.get(part.speaker or "", ()) if span.overlap(part.span)), room)
        # It shrinks over silence, but not over its own words where they lie in another's time.
        inner = who.within(Span(start + _EDGE, end - _EDGE)).speech.values()
        speech = support([*own, *(span for spans in inner for span in spans)])
        span = Span(speech[0].start, speech[-1].end) if covered(own) > _HEARD * part.span.duration else part.span
        earliest = span.end
        yield replace(part, span=span)
