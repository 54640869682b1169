"""Cutting speech into pieces of one voice each, with pyannote's segmentation model.

The model hears 10 s at a time and tells up to three voices apart. It numbers them afresh in each window.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otoscope.core.audio import RATE, Audio
from otoscope.core.span import Span, crop
from otoscope.media.speech import true_runs
from otoscope.media.wav import read_samples

Floats = NDArray[np.float32]

_WINDOW, _FRAMES, _FRAME, _OFFSET = 10 * RATE, 589, 270, 360
"""Samples in a window, its frames, samples from one frame to the next, and samples before the first."""
_STEP = 148
"""Frames between windows, so that four hear each moment."""
_SOLO, _PAIRS = slice(1, 4), slice(4, 7)
"""The model's classes, after "nobody"."""
_NEAR = round(0.25 * RATE / _FRAME)
"""Frames. A shorter silence is no pause, and two changes of speaker this close are one."""
_LONGEST, _SHORTEST = 3.2, 0.1
"""Seconds. A longer piece is divided, in case a change was missed."""


@dataclass(frozen=True)
class Segmentation:
    pieces: list[Span]
    overlaps: list[Span]
    """Where two people speak at once."""
    same: Floats
    """For two pieces, how much the windows that hear both take them for one voice; negative for two."""
    heard: Floats
    """The most that `same` could be, which is 0 for pieces that no window hears together."""


def listen(session: Any, audio: Audio) -> Iterator[Floats]:
    """For each window, the probability of each class in each frame."""
    step = _STEP * _FRAME
    for first in range(audio.first, max(audio.first + 1, audio.last - _WINDOW + step), step):
        samples = read_samples(replace(audio, first=first, last=min(first + _WINDOW, audio.last)))
        samples = np.pad(samples, (0, _WINDOW - len(samples)))
        yield np.exp(session.run(None, {session.get_inputs()[0].name: samples[None, None]})[0][0])


def segment(windows: list[Floats], seconds: float, voiced: list[Span]) -> Segmentation:
    """`voiced` is where a VAD hears speech. The model alone takes some noises for another speaker."""
    from scipy.ndimage import binary_closing, maximum_filter1d
    from scipy.signal import find_peaks

    def mean(values: Iterable[NDArray[Any]]) -> NDArray[np.float64]:
        total, count = np.zeros((2, (len(windows) - 1) * _STEP + _FRAMES))
        for at, value in enumerate(values):
            total[at * _STEP :][:_FRAMES] += value
            count[at * _STEP :][:_FRAMES] += 1
        return (total / count)[: max(0, int(seconds * RATE - _OFFSET) // _FRAME)]

    speech = mean(1 - window[:, 0] for window in windows) > 0.5
    speech |= binary_closing(speech, np.ones(_NEAR))
    changes = mean(maximum_filter1d(_changes(window), _NEAR) for window in windows)
    both = mean(window[:, _PAIRS].sum(axis=1) for window in windows) > 0.5
    # One window's word is enough: clustering mends a needless cut, but not a missed one.
    speech[find_peaks(changes, height=_STEP / _FRAMES / 2, distance=_NEAR)[0]] = False
    pieces = [piece for piece in _divided(_spans(speech & ~both)) if crop(voiced, piece)]
    overlaps = [span for span in _spans(both) if span.duration >= _SHORTEST and crop(voiced, span)]
    return Segmentation(pieces, overlaps, *_votes(windows, pieces))


def by_pauses(voiced: list[Span]) -> Segmentation:
    """Without the model."""
    pieces = _divided(voiced)
    return Segmentation(pieces, [], *_votes([], pieces))


def _divided(spans: Iterable[Span]) -> list[Span]:
    parts = (np.linspace(s.start, s.end, int(s.duration // _LONGEST) + 2) for s in spans if s.duration >= _SHORTEST)
    return [Span(float(start), float(end)) for edges in parts for start, end in pairwise(edges)]


def _changes(window: Floats) -> Floats:
    """1 where a voice takes over from another, in the middle of any pause or overlap between them."""
    classes = window.argmax(axis=1)
    solo = np.flatnonzero((classes >= _SOLO.start) & (classes < _SOLO.stop))
    last = np.flatnonzero(np.diff(classes[solo]))
    marks = np.zeros(_FRAMES, np.float32)
    marks[(solo[last] + solo[last + 1]) // 2] = 1
    return marks


def _spans(frames: NDArray[np.bool_]) -> list[Span]:
    return [Span(*((edge * _FRAME + _OFFSET) / RATE for edge in run)) for run in true_runs(frames)]


def _votes(windows: list[Floats], pieces: list[Span]) -> tuple[Floats, Floats]:
    same, heard = np.zeros((2, len(pieces), len(pieces)), np.float32)
    edges = np.rint((np.reshape([(s.start, s.end) for s in pieces], (-1, 2)) * RATE - _OFFSET) / _FRAME).astype(int)
    for at, window in enumerate(windows):
        starts, ends = np.clip(edges - at * _STEP, 0, _FRAMES).T
        inside = np.flatnonzero(ends > starts)
        running = np.cumsum(np.pad(window[:, _SOLO], ((1, 0), (0, 0))), axis=0)
        seconds = (running[ends[inside]] - running[starts[inside]]) * _FRAME / RATE
        # A piece has its full vote once a window hears a second of it alone.
        voices = seconds / np.maximum(seconds.sum(axis=1, keepdims=True), 1)
        weight = np.outer(voices.sum(axis=1), voices.sum(axis=1))
        same[np.ix_(inside, inside)] += (2 * voices @ voices.T - weight) * _STEP / _FRAMES
        heard[np.ix_(inside, inside)] += weight * _STEP / _FRAMES
    for votes in (same, heard):
        np.fill_diagonal(votes, 0)
    return same, heard
