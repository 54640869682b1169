"""Mixing channels down to one, also where one is wired the wrong way round and their average loses a voice."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from otoscope.core.audio import RATE
from otoscope.media.wav import Samples

Channels = NDArray[np.float32]
"""Channels x samples."""

_WINDOW = RATE // 4
_LOST = 0.1
"""The power of the channels' sum, as a share of what unrelated channels give, below which they cancel."""
_FAINT = 0.001
"""The share of the loudest moment's power below which only hum is lost."""
_AUDIBLE = 5.0
"""The size of a second's spectrum at about -60 dB of full scale."""
_ALIKE = 0.85
"""The cosine between two spectra of one sound. Two unrelated noises give 0.79, and two voices less."""
_REACH = 255
"""Samples to either side that a shift of phase looks at. It is true from about 60 Hz up."""


def adds_sound(pairs: Iterable[Sequence[Channels]]) -> bool:
    """Whether, of blocks of two tracks, the second ever holds something else than the first in another codec would."""
    for pair in pairs:
        padded = (np.pad(track.mean(axis=0), (0, -track.shape[1] % RATE)).reshape(-1, RATE) for track in pair)
        # A spectrum for each second, in the band that every codec keeps. It hardly moves with a codec's delay.
        first, second = (np.abs(np.fft.rfft(each * np.hanning(RATE)))[:, 100:3400] for each in padded)
        sizes = np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1)
        if ((sizes[1] > _AUDIBLE) & ((first * second).sum(axis=1) <= _ALIKE * sizes[0] * sizes[1])).any():
            return True
    return False


class Cancellation:
    """Watches a recording's blocks for a moment at which the channels cancel."""

    def __init__(self) -> None:
        self._loudest = self._loudest_lost = 0.0

    def watch(self, block: Channels) -> None:
        if len(block) > 1:
            padded = np.pad(block, ((0, 0), (0, -block.shape[1] % _WINDOW)), "edge")
            windows = padded.reshape(len(block), -1, _WINDOW)
            apart, together = windows.var(axis=2).sum(axis=0), windows.sum(axis=0).var(axis=1)
            self._loudest = max(self._loudest, float(apart.max()))
            self._loudest_lost = max(self._loudest_lost, float(apart[together < _LOST * apart].max(initial=0)))

    @property
    def found(self) -> bool:
        return self._loudest_lost > _FAINT * self._loudest


def phase_shifted_mix(blocks: Iterable[Channels]) -> Iterator[Samples]:
    """The average with each channel turned to a phase of its own: stereo's are 90 degrees apart.

    A voice survives this whether the channels have it alike, inverted, or in one of them only.
    """
    taps = np.arange(-_REACH, _REACH + 1)
    hilbert = np.divide(2, np.pi * taps, np.zeros(len(taps)), where=taps % 2 == 1) * np.hamming(len(taps))

    def turned(block: Channels) -> Channels:
        angles = np.pi * np.arange(len(block)) / len(block)
        return np.asarray(np.stack([np.cos(angles), np.sin(angles)]) @ block / len(block), np.float32)

    held = edge = np.zeros((2, _REACH), np.float32)
    for block in chain(map(turned, blocks), [edge]):
        held = np.concatenate([held, block], axis=1)
        if held.shape[1] > 2 * _REACH:
            yield (held[0, _REACH:-_REACH] + np.convolve(held[1], hilbert, "valid")).astype(np.float32)
            held = held[:, -2 * _REACH :]
