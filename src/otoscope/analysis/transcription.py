"""The figures of a transcription run, beside the error rate in `analysis/recognition.py`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import tag_of
from otoscope.analysis.intervals import Difference, Estimate
from otoscope.analysis.rates import errors_saved, negated, pooled
from otoscope.analysis.recognition import Heard, recordings_heard
from otoscope.analysis.summary import Summary
from otoscope.scoring.cpwer import speaker_errors
from otoscope.scoring.entities import EntityErrors, entity_errors
from otoscope.scoring.error_rate import ErrorCounts
from otoscope.scoring.scorers.transcription import transcript_in


@dataclass(frozen=True)
class Speed:
    recordings: int
    """Those whose time is known."""
    audio_seconds: float
    busy_seconds: float
    """By the clock on the wall: calls that overlap count once."""

    @property
    def rtfx(self) -> float:
        """How many times faster than real time."""
        return self.audio_seconds / self.busy_seconds


@dataclass(frozen=True)
class Confusion:
    said: str | None
    written: str | None
    times: int
    ids: tuple[str, ...]


@dataclass(frozen=True)
class TranscriptFigures:
    """One condition's."""

    heard: dict[str, Heard]
    """By item id, like the next two."""
    entities: dict[str, EntityErrors]
    by_speaker: dict[str, ErrorCounts]
    """Where the reference names its speakers."""
    entity_rate: Estimate | None
    cpwer: Estimate | None
    labelled: int
    """Of `by_speaker`, the transcripts that name speakers too."""
    speed: Speed | None
    confusions: list[Confusion]
    """The commonest first."""


def transcript_figures(summary: Summary) -> dict[str, TranscriptFigures]:
    """By condition. Empty for a run of questions."""
    found = summary.figures(recordings_heard) if summary.transcribes else {}
    return {name: _figures(own, summary.normaliser) for name, own in found.items()}


def _figures(recordings: Sequence[Heard], normaliser: str | None) -> TranscriptFigures:
    heard = {each.result.item.id: each for each in recordings}
    entities = {key: entity_errors(each.reference.words, each.aligned) for key, each in heard.items()}
    written = {
        key: transcript_in(reply)
        for key, each in heard.items()
        if (reply := each.result.attempt.reply) and any(turn.speaker for turn in each.reference.turns)
    }
    by_speaker = {
        key: speaker_errors(heard[key].reference, own, heard[key].result.item.language, normaliser)
        for key, own in written.items()
    }
    return TranscriptFigures(
        heard,
        entities,
        by_speaker,
        pooled([heard[key].tally(len(own.wrong), own.entities) for key, own in entities.items()]),
        pooled([heard[key].tally(own.errors, own.reference_units) for key, own in by_speaker.items()]),
        sum(any(turn.speaker for turn in own.turns) for own in written.values()),
        _speed(recordings),
        _confusions(heard, {word for each in entities.values() for word in each.wrong}),
    )


def _speed(recordings: Sequence[Heard]) -> Speed | None:
    attempts = (each.result.attempt for each in recordings)
    timed = [(each.seconds, each.reply.busy) for each in attempts if each.seconds and each.reply and each.reply.busy]
    return Speed(len(timed), sum(length for length, _ in timed), sum(busy for _, busy in timed)) if timed else None


def _confusions(heard: dict[str, Heard], entities: set[str]) -> list[Confusion]:
    places: dict[tuple[str | None, str | None], Counter[str]] = defaultdict(Counter)
    for key, each in heard.items():
        for edit in each.aligned.edits:
            places[edit.said, edit.written][key] += 1
    found = [Confusion(said, written, own.total(), tuple(own)) for (said, written), own in places.items()]
    # One that recurs over recordings says more than a loop in one.
    return sorted(
        found,
        key=lambda each: (-len(each.ids), -each.times, each.said not in entities, not (each.said and each.written)),
    )


def rates_by(figures: TranscriptFigures, tag: str) -> dict[str, Estimate]:
    groups = defaultdict(list)
    for each in figures.heard.values():
        if value := tag_of(each.result.item, tag):
            groups[value].append(each.word_errors)
    return {value: rate for value in sorted(groups) if (rate := pooled(groups[value]))}


def changes_in_rate(summary: Summary) -> dict[tuple[str, str], Difference]:
    """The error rate under each condition less that under the first, on the recordings that both have."""
    columns = {name: own.heard for name, own in summary.figures(transcript_figures).items()}
    base = "audio" if "audio" in columns else next(iter(columns), "")
    found = {}
    for name in (each for each in columns if each != base):
        keys = [key for key in columns[name] if key in columns[base]]
        own, plain = ([columns[each][key].word_errors for key in keys] for each in (name, base))
        if gap := errors_saved(own, plain):
            found[name, base] = negated(gap)
    return found
