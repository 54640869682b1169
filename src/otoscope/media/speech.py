"""Finding the pauses in a recording with Silero VAD, and splitting it there."""

import math
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otoscope.core.audio import RATE, Audio
from otoscope.core.once import Once
from otoscope.media.wav import read_blocks, read_samples

_FRAME = 512
"""Silero judges this many samples at a time, given the `_CONTEXT` before them."""
_CONTEXT = 64
_FRAMES_A_CALL = 2048
_SPEECH = 0.35
"""Below Silero's usual 0.5: a soft word taken for a pause would be cut in two."""

_PROBABILITIES = Once[NDArray[np.float32]](keep=16, at_once=16)


def windows(audio: Audio, limit: float) -> tuple[Audio, ...]:
    """Consecutive parts of at most `limit` seconds that together hold every sample.

    Each ends in the longest pause of its second half, or at its least speech-like moment if there is none.
    """
    most = math.floor(limit * RATE)
    cuts = [audio.first]
    while audio.last - cuts[-1] > most:
        # Leaving a quarter of a window keeps the last part from being a scrap.
        earliest, latest = cuts[-1] + most // 2, min(cuts[-1] + most, audio.last - most // 4)
        low, high = (earliest - audio.first) // _FRAME + 1, (latest - audio.first) // _FRAME
        if low < high:
            latest = audio.first + (low + _quietest(_speech_probability(audio)[low:high])) * _FRAME
        cuts.append(latest)
    return tuple(replace(audio, first=first, last=last) for first, last in pairwise([*cuts, audio.last]))


def utterances(audio: Audio, *, pause: float = 0.8, margin: float = 0.3) -> tuple[Audio, ...]:
    """The stretches of speech between pauses of at least `pause` seconds, each with a margin."""
    found: list[list[int]] = []
    for start, end in true_runs(_speech_probability(audio) >= _SPEECH):
        if found and (start - found[-1][1]) * _FRAME < pause * RATE:
            found[-1][1] = end
        else:
            found.append([start, end])
    pad = round(margin * RATE)
    return tuple(
        replace(
            audio,
            first=max(audio.first, audio.first + start * _FRAME - pad),
            last=min(audio.last, audio.first + end * _FRAME + pad),
        )
        for start, end in found
    )


def speech_end(audio: Audio) -> float:
    """Seconds from its start to the end of its last speech. Any loud sound counts, since Silero may miss singing."""
    samples = read_samples(audio)
    levels = np.pad(samples, (0, -len(samples) % _FRAME)).reshape(-1, _FRAME).std(axis=1)
    spoken = (_speech_probability(audio) >= _SPEECH) | (levels >= levels.max() / 2)
    return min(audio.seconds, true_runs(spoken)[-1][1] * _FRAME / RATE)


def _quietest(probability: NDArray[np.float32]) -> int:
    pauses = true_runs(probability < _SPEECH)
    if not pauses:
        return int(probability.argmin())
    # Any pause of a second or more will do, and the last of them makes the fewest windows.
    start, end = max(pauses, key=lambda run: (min(run[1] - run[0], RATE // _FRAME), run[0]))
    return max((start + end) // 2, end - RATE // _FRAME // 2)


def true_runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The start and the end of each stretch of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _speech_probability(audio: Audio) -> NDArray[np.float32]:
    return _PROBABILITIES.get(audio, lambda: _listen(audio))


def _listen(audio: Audio) -> NDArray[np.float32]:
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    context = np.zeros(_CONTEXT, np.float32)
    probabilities = []
    for samples in read_blocks(audio, _FRAMES_A_CALL * _FRAME):
        padded = np.pad(np.concatenate([context, samples]), (0, -len(samples) % _FRAME))
        context = padded[-_CONTEXT:]
        block = np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(padded, _CONTEXT + _FRAME)[::_FRAME])
        probability, hidden, cell = _silero().run(None, {"input": block, "h": hidden, "c": cell})
        probabilities.append(probability)
    return np.concatenate(probabilities)


@cache
def _silero() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    weights = (files("otoscope") / "data/silero/silero_vad_16k_sequence.onnx").read_bytes()
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
