"""Proof, on each request, that a transformers model gets all of the sound.

The library ignores a misnamed argument and cuts a long clip without an error, and the model then answers
as fluently as ever.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from otoscope.core.audio import Audio
from otoscope.core.errors import CallFailed
from otoscope.models.hf.families import Family, Inputs

_FRAME = 0.01
_ROUNDING = 2
"""Tokens that the encoder's strides may add to a clip or take from it."""


class AudioDropped(CallFailed):
    def __init__(self, fault: str) -> None:
        super().__init__(f"the audio would not reach the model whole, so it gave no answer: {fault}")


def check_features(inputs: Inputs, clips: Sequence[Audio], family: Family) -> None:
    try:
        covered = family.frames(inputs) * _FRAME
    except (KeyError, AttributeError, TypeError):
        raise AudioDropped("the processor returned no audio features") from None
    seconds = sum(clip.seconds for clip in clips)
    if round(seconds - covered, 6) > len(clips) * family.lost_frames * _FRAME:
        raise AudioDropped(f"the features cover {covered:.2f} s of {seconds:.2f} s; try a lower --max-audio-seconds")


def count_placeholders(tokens: Sequence[int], placeholder: int, clips: Sequence[Audio], family: Family) -> int:
    """The tokens that the model replaces with sound. Each clip must have a run of them as long as itself."""
    runs = [len(list(run)) for token, run in groupby(tokens) if token == placeholder]
    if len(runs) != len(clips):
        raise AudioDropped(f"the prompt has {len(runs)} place(s) for audio, and the request {len(clips)} clip(s)")
    for run, clip in zip(runs, clips, strict=True):
        if abs(run - family.padded(clip.seconds) * family.tokens_a_second) > _ROUNDING:
            raise AudioDropped(f"the prompt has {run} audio tokens for a clip of {clip.seconds:.2f} s")
    return sum(runs)


@contextmanager
def encoder_must_run(encoder: Any) -> Iterator[None]:
    """`generate` chooses which of its inputs to pass on, so good features are not yet proof."""
    calls: list[None] = []
    with encoder.register_forward_hook(lambda *_: calls.append(None)):
        yield
    if not calls:
        raise AudioDropped("the audio encoder was not called")
