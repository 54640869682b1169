"""What one attempt of `otoscope diagnose` changed."""

from dataclasses import dataclass
from enum import StrEnum

from otoscope.core.span import Span


class Experiment(StrEnum):
    NO_SOUND = "no_sound"
    OTHER_SOUND = "other_sound"
    """Another recording's."""
    TRANSCRIPT = "transcript"
    """The whole of it, as text."""
    EVIDENCE_TURNS = "evidence_turns"
    """Only the evidence's turns, as text."""
    PART = "part"
    """A half or a quarter of the recording, to find where the evidence lies."""
    MOVED = "moved"
    """The evidence at the start, with all other speech kept."""
    POSITION = "position"
    """The evidence at a chosen time, to find where hearing ends."""
    SPEAKER_OUT = "speaker_out"
    LABELLED = "labelled"
    """The transcript with its speakers, against the same words without."""
    OWN_TRANSCRIPT = "own_transcript"
    """The model transcribes the evidence. It is not an answer."""
    MENDED = "mended"
    """The model's own transcript, with the words that differ from the reference mended."""
    VALUES_MENDED = "values_mended"
    """The same, with only the words of a call's or a form's wrong values mended."""
    TURN_AS_TEXT = "turn_as_text"
    """A dialogue in which `Trial.turns` are swapped for their transcripts."""
    PICTURE_ALONE = "picture_alone"
    """Of the picture only its evidence, against the same for the sound."""
    EVIDENCE_ALONE = "evidence_alone"
    CONFLICT = "conflict"
    """The sound, beside a transcript in which the answer is changed."""
    REMEDY = "remedy"


SCREENING = 0
"""The number of the pair that picks the items for an experiment's test. It is no part of that test."""
SECOND_TRY = -1
"""The number of a pair for an item that screening missed, once the cause is known to exist."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    experiment: Experiment
    number: int = SCREENING
    """An experiment and its control with one number are a pair. Those from 1 up test the cause."""
    played: tuple[Span, ...] = ()
    """The stretches of the recording that the model heard, in the order in which it heard them."""
    seconds: float | None = None
    """Where the evidence ended, in what was played."""
    words: tuple[tuple[str, str], ...] = ()
    """What was replaced in a transcript, and by what."""
    turns: tuple[int, ...] = ()
    """Those of a dialogue that it is about, as places in `Item.user_speech`."""
    flags: tuple[str, ...] = ()
    """Those of a remedy."""
    remedies: str | None = None
    """The key of the cause that a remedy is for."""
