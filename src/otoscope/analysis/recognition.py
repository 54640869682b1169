"""A recogniser's error rate, pooled over recordings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from otoscope.analysis.intervals import Estimate
from otoscope.analysis.rates import Tally, pooled
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.core.target import Transcription
from otoscope.core.transcript import Transcript, Turn
from otoscope.scoring.error_rate import Alignment, align, find_normaliser
from otoscope.scoring.text.loops import loops
from otoscope.scoring.text.recognised import as_spoken, words_of


@dataclass(frozen=True)
class ErrorRate:
    metric: str
    """`wer`, `cer` for a script without spaces, or `mer` where a suite or a recording has both kinds."""
    estimate: Estimate | None
    """Its n counts recordings. `None` where no reference holds a word."""
    reference_units: int
    substitutions: int
    deletions: int
    insertions: int
    silent_recordings: int
    """Those whose reference holds no word."""
    silent_with_words: int
    """Those of them in which the recogniser found some."""
    looping: tuple[str, ...]
    """The first item of each recording on which the recogniser wrote one phrase over and over."""
    normaliser: str


@dataclass(frozen=True)
class Heard:
    """What a recogniser made of a recording that has a reference."""

    result: Result
    reference: Transcript
    words: str
    aligned: Alignment
    group: str | None

    def tally(self, errors: int, units: int) -> Tally:
        return Tally(errors, units, self.result.item.cluster, self.group)

    @property
    def word_errors(self) -> Tally:
        return self.tally(len(self.aligned.edits), len(self.aligned.reference))


def heard_in(result: Result) -> str | None:
    """The recogniser's text behind a result."""
    if isinstance(result.item.target, Transcription):
        return (result.score.extracted or "") if result.attempt.reply else None
    if result.attempt.heard is None and result.attempt.condition.name == "asr" and result.item.asr_transcript:
        return as_spoken(result.item.asr_transcript).words
    # Earlier releases stored a recogniser's preamble and JSON with its words.
    return result.attempt.heard and words_of(result.attempt.heard)


def recordings_heard(summary: Summary) -> dict[str, list[Heard]]:
    """By condition."""
    return {name: _heard(own, summary.normaliser, summary.rules.mean_over) for name, own in summary.columns.items()}


def _heard(results: Iterable[Result], normaliser: str | None, mean_over: str | None) -> list[Heard]:
    """Each recording, and each turn of a dialogue, counts once, as it was heard for the first of its questions."""
    found: dict[object, Heard] = {}
    for result in results:
        item = result.item
        for sound, reference, words in () if result.attempt.skipped else _transcribed(result):
            if (key := (sound, reference.words if item.history else reference)) not in found:
                aligned = align(reference.words, words, item.language, normaliser)
                found[key] = Heard(result, reference, words, aligned, item.tags.get(mean_over or ""))
    return list(found.values())


def _transcribed(result: Result) -> Iterator[tuple[object, Transcript, str]]:
    """What tells each of its sounds from others, with the reference and the recogniser's text."""
    item = result.item
    if (words := heard_in(result)) is None:
        return
    for turn, heard in zip(item.spoken_turns, result.attempt.heard_earlier, strict=False):
        if turn.text is not None:
            yield (turn.audio, turn.excerpt), Transcript((Turn(turn.text),)), heard
    if item.transcript:
        sound = item.id if isinstance(item.target, Transcription) else item.recording or item.asr_transcript
        yield (sound, item.excerpt), item.transcript, words


def error_rates(summary: Summary) -> dict[str, ErrorRate]:
    """Of each condition in which a recogniser wrote what has a reference."""
    return {name: rate_of(own, summary.normaliser) for name, own in summary.figures(recordings_heard).items() if own}


def rate_of(recordings: Sequence[Heard], normaliser: str | None) -> ErrorRate:
    counts = [each.aligned.counts for each in recordings]
    metrics = {count.metric for count in counts if count.reference_units} or {"wer"}
    silent = [count for count in counts if not count.reference_units]
    return ErrorRate(
        metrics.pop() if len(metrics) == 1 else "mer",
        pooled([each.word_errors for each in recordings]),
        sum(count.reference_units for count in counts),
        sum(count.substitutions for count in counts),
        sum(count.deletions for count in counts),
        sum(count.insertions for count in counts),
        len(silent),
        sum(bool(count.insertions) for count in silent),
        tuple(each.result.item.id for each in recordings if loops(each.reference.words, each.words)),
        str(find_normaliser(normaliser)),
    )
