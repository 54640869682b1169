"""The causes that a diagnosis could not test, and what it lacked."""

from enum import Enum, auto

from otoscope.analysis.causes import Cause
from otoscope.analysis.proofs import proofs
from otoscope.analysis.summary import Summary
from otoscope.core.trial import Experiment


class Lack(Enum):
    TRANSCRIPT = auto()
    TEXT_INPUT = auto()
    """The model under test takes no text alone."""
    SPEAKERS = auto()
    EVIDENCE = auto()
    """Where it lies, or a recording long enough to move it in."""
    ONE_RECORDING = auto()
    """The speech is in a dialogue's turns, which are not cut and joined."""


_ON_TEXT = (Cause.UNDERSTANDING, Cause.REASONING, Cause.MISHEARD)


def untested(summary: Summary) -> dict[Lack, tuple[Cause, ...]]:
    """Only where a failure is left unexplained, or is put down to not listening, which these might have preceded."""
    found = summary.figures(proofs)
    open_causes = (Cause.UNEXPLAINED, Cause.NOT_LISTENING)
    left = [found.items[key] for key, proof in found.of_item.items() if proof.cause in open_causes] if found else []
    if not left:
        return {}
    transcripts = [item.base.item.transcript or item.base.item.asr_transcript for item in left]
    read = (
        any(item.oracle or item.first(Experiment.TRANSCRIPT) for item in left)
        and "text_model" not in summary.manifest.models
    )
    lacks: dict[Lack, tuple[Cause, ...]] = {}
    if not read:
        lacks[Lack.TEXT_INPUT if any(transcripts) else Lack.TRANSCRIPT] = _ON_TEXT
    if all(item.base.item.spoken_turns for item in left):
        return lacks | {Lack.ONE_RECORDING: (Cause.CUT_OFF, Cause.WRONG_SPEAKER, Cause.NOT_FOUND)}
    if not any(turn.speaker for transcript in filter(None, transcripts) for turn in transcript.turns):
        lacks[Lack.SPEAKERS] = (Cause.WRONG_SPEAKER,)
    if not any(item.first(Experiment.MOVED) or item.first(Experiment.EVIDENCE_ALONE) for item in left):
        lacks[Lack.EVIDENCE] = (Cause.CUT_OFF, Cause.NOT_FOUND)
    return lacks
