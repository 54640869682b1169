"""A recogniser's error rate, pooled over recordings."""

from collections.abc import Iterable
from dataclasses import dataclass

from otoscope.analysis.intervals import Estimate, ratio
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.scoring.error_rate import count_errors, find_normaliser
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


def heard_in(result: Result) -> str | None:
    """The recogniser's text behind a result."""
    if result.attempt.heard is None and result.attempt.condition.name == "asr" and result.item.asr_transcript:
        return as_spoken(result.item.asr_transcript).words
    # Earlier releases stored a recogniser's preamble and JSON with its words.
    return result.attempt.heard and words_of(result.attempt.heard)


def error_rates(summary: Summary) -> dict[str, ErrorRate]:
    """Of each condition in which a recogniser wrote what has a reference."""
    rates = {name: error_rate(column, summary.manifest.normaliser) for name, column in summary.columns.items()}
    return {name: rate for name, rate in rates.items() if rate}


def error_rate(results: Iterable[Result], normaliser: str | None = None) -> ErrorRate | None:
    """Each recording counts once, as it was heard for the first of its questions."""
    recordings = {
        ((result.item.recording or result.item.asr_transcript, result.item.excerpt), result.item.transcript): (
            result.item,
            heard,
        )
        for result in reversed(list(results))
        if result.item.transcript and not result.attempt.skipped and (heard := heard_in(result)) is not None
    }
    if not recordings:
        return None
    counts = [
        count_errors(reference.words, heard, item.language, normaliser)
        for (_, reference), (item, heard) in recordings.items()
    ]
    units = [count.reference_units for count in counts]
    clusters = [item.cluster for item, _ in recordings.values()]
    metrics = {count.metric for count in counts if count.reference_units} or {"wer"}
    silent = [count for count in counts if not count.reference_units]
    return ErrorRate(
        metrics.pop() if len(metrics) == 1 else "mer",
        ratio([count.errors for count in counts], units, clusters) if any(units) else None,
        sum(units),
        sum(count.substitutions for count in counts),
        sum(count.deletions for count in counts),
        sum(count.insertions for count in counts),
        len(silent),
        sum(bool(count.insertions) for count in silent),
        tuple(item.id for (_, said), (item, heard) in reversed(recordings.items()) if loops(said.words, heard)),
        str(find_normaliser(normaliser)),
    )
