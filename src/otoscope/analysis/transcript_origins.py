"""Whose words a run's transcripts are."""

from collections import Counter
from dataclasses import dataclass

from otoscope.analysis.summary import Summary
from otoscope.core.transcript import Origin


@dataclass(frozen=True)
class TranscriptOrigins:
    """Each counts recordings, or stretches of one."""

    given: int
    corrected: int
    checked: int
    machine: int
    """They have a machine's transcript, and no reference."""
    machine_as_reference: int


def transcript_origins(summary: Summary) -> TranscriptOrigins:
    found = {
        (
            item.recording or item.transcript or item.asr_transcript,
            item.excerpt,
            item.transcript and item.transcript.origin,
        )
        for item in summary.items
        if item.transcript or item.asr_transcript
    }
    counts = Counter(origin for _, _, origin in found)
    return TranscriptOrigins(
        counts[Origin.GIVEN], counts[Origin.CORRECTED], counts[Origin.CHECKED], counts[None], counts[Origin.MACHINE]
    )
