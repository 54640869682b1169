"""Finding recordings that hold the same sound, although one was trimmed, re-encoded or made louder.

This is landmark fingerprinting. A landmark is two nearby peaks of the spectrogram. Recordings share sound where many
equal landmarks lie the same time apart in both.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from otoscope.core.audio import RATE, Audio
from otoscope.media.wav import read_blocks

Peaks = NDArray[np.int64]
"""In order of time, each as 256 * frame + frequency bin. `published.json` stores them, so their meaning is fixed."""
_Numbers = NDArray[np.int64]

_WINDOW, _HOP, _BLOCK = 1024, 256, 1 << 20
_BAND = slice(16, 218)
"""250 to 3,400 Hz, which a telephone line keeps."""
_NEIGHBOURHOOD = (11, 15)
_PEAKS_A_SECOND, _PARTNERS, _FURTHEST = 20, 4, 64
_STEP = 32
"""Frames, about half a second: the unit in which shared sound is measured."""
_FEWEST_VOTES, _FEWEST_STEPS, _LONG_STRETCH = 12, 2, 20
_MOST_REPEATS, _MOST_HOLDERS = 8, 1000
"""Past these a landmark tells nothing, as of a hum, and the work of matching it grows with the square."""
_STOCK = 8
"""Sound that more other recordings have is a greeting, a jingle or hold music."""
_MOST = 0.6


@dataclass(frozen=True)
class Shared:
    """Two recordings, by their positions."""

    one: int
    other: int
    whole: bool
    """Whether most of `one` is in `other`, in one piece."""


def peaks_of(audio: Audio) -> Peaks:
    from scipy import fft, ndimage

    found = [np.zeros(0, np.int64)]
    for number, block in enumerate(read_blocks(audio, _BLOCK)):
        if len(block) >= _WINDOW:
            frames = sliding_window_view(block, _WINDOW)[::_HOP] * np.hanning(_WINDOW).astype(np.float32)
            levels = np.abs(fft.rfft(frames)[:, _BAND])
            times, bins = np.nonzero((levels == ndimage.maximum_filter(levels, _NEIGHBOURHOOD)) & (levels > 0))
            loudest = np.sort(np.argsort(-levels[times, bins])[: _PEAKS_A_SECOND * len(block) // RATE])
            found.append((times[loudest] + number * _BLOCK // _HOP) * 256 + bins[loudest])
    return np.concatenate(found)


def shared_sound(recordings: Sequence[Peaks]) -> Iterator[Shared]:
    """Cuts of one recording that overlap, and recordings with much sound in common. A pair may come twice."""
    if len(recordings) < 2:
        return
    index = _Index(recordings)
    active = [np.flatnonzero(np.bincount(peaks // 256 // _STEP) >= 4) for peaks in recordings]
    for one, own in enumerate(active):
        matches = index.matches(one)
        common = {other: np.unique(np.concatenate(list(found.values()))) for other, found in matches.items()}
        holders = np.bincount(np.concatenate([own[:0], *common.values()]))
        for other, found in matches.items():
            shift, steps = max(found.items(), key=lambda match: len(match[1]))
            # Two cuts of one recording agree wherever both have sound. Two calls with one greeting do not.
            both = np.intersect1d(own, active[other] - round(shift / _STEP))
            cuts = len(steps) >= _MOST * len(both)
            rare = np.count_nonzero(holders[common[other]] <= _STOCK)
            whole = len(steps) >= _MOST * len(own)
            if whole or rare >= (_FEWEST_STEPS if cuts else min(_LONG_STRETCH, _MOST * len(own))):
                yield Shared(one, other, whole)


class _Index:
    def __init__(self, recordings: Sequence[Peaks]) -> None:
        self._landmarks = [_landmarks(peaks) for peaks in recordings]
        hashes, frames = map(np.concatenate, zip(*self._landmarks, strict=True))
        owners = np.repeat(np.arange(len(recordings), dtype=np.int32), [len(own) for own, _ in self._landmarks])
        order = np.argsort(hashes)
        self._hashes, self._frames, self._owners = hashes[order], frames[order], owners[order]

    def matches(self, one: int) -> dict[int, dict[int, _Numbers]]:
        """The steps of `one` that are in other recordings: by recording, and by how many frames later they are."""
        hashes, frames = self._landmarks[one]
        starts, ends = (np.searchsorted(self._hashes, hashes, side) for side in ("left", "right"))
        counts = np.where(ends - starts <= _MOST_HOLDERS, ends - starts, 0)
        places = np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)
        foreign = self._owners[places] != one
        places, frames = places[foreign], np.repeat(frames, counts)[foreign]
        keys = (self._owners[places].astype(np.int64) << 32) + (self._frames[places] - frames + (1 << 30))
        order = np.argsort(keys)
        keys, frames = keys[order], frames[order]
        # A cut seldom falls on a frame's edge, so the votes of two neighbouring shifts count together.
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        lasts = np.searchsorted(keys, keys[firsts] + 1, "right")
        enough = lasts - firsts >= _FEWEST_VOTES
        found: dict[int, dict[int, _Numbers]] = defaultdict(dict)
        for first, last in zip(firsts[enough], lasts[enough], strict=True):
            steps, votes = np.unique(frames[first:last] // _STEP, return_counts=True)
            if len(steps := steps[votes > 1]) >= _FEWEST_STEPS:
                other, shift = divmod(int(keys[first]), 1 << 32)
                found[other][shift - (1 << 30)] = steps.astype(np.int64)
        return found


def _landmarks(peaks: Peaks) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Their hashes, and the frames at which they begin."""
    frames, bins = np.divmod(peaks, 256)
    first = np.repeat(np.arange(len(peaks)), _PARTNERS)
    # Not the peaks of the same moment, which are the harmonics of any voice at that pitch.
    second = (np.searchsorted(frames, frames + 3)[:, None] + np.arange(_PARTNERS)).ravel()
    first, second = first[second < len(peaks)], second[second < len(peaks)]
    gaps = frames[second] - frames[first]
    hashes = (bins[first] * 256 + bins[second]) * _FURTHEST + gaps
    _, inverse, repeats = np.unique(hashes, return_inverse=True, return_counts=True)
    kept = (gaps < _FURTHEST) & (repeats[inverse] <= _MOST_REPEATS)
    return hashes[kept].astype(np.int32), frames[first][kept].astype(np.int32)
