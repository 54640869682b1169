"""Generated noise, and mixing it with speech. Equal seeds give equal sound."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from otoscope.core.audio import RATE
from otoscope.core.span import Span
from otoscope.media.signal import Signal, block_size
from otoscope.media.wav import Samples

# Below this a 1/f spectrum would spend most of its power on rumble that masks no speech.
_LOWEST_HERTZ = 80
_TALKERS = 6
_PEAK = 0.95


class NoRatio(ValueError):
    """Silence has no signal-to-noise ratio."""


def rms(samples: Samples) -> float:
    return level(Signal.of(samples))


def level(sound: Signal, spans: Sequence[Span] | None = None) -> float:
    """The root mean square of the samples, or of those within `spans`."""
    energy, count = 0.0, 0
    for first, last in sound.blocks():
        inside = np.ones(last - first, bool) if spans is None else within(spans, first, last)
        if inside.any():
            samples = sound.part(first, last)[inside]
            energy, count = energy + float(np.square(samples, dtype=np.float64).sum()), count + len(samples)
    return math.sqrt(energy / count) if count else 0.0


def within(spans: Iterable[Span], first: int, last: int) -> NDArray[np.bool_]:
    """For each sample from `first` up to `last`, whether it lies in one of `spans`."""
    inside = np.zeros(last - first, bool)
    for span in spans:
        inside[max(0, round(span.start * RATE) - first) : max(0, round(span.end * RATE) - first)] = True
    return inside


def pink_noise(length: int, *, seed: int) -> Signal:
    """Noise with equal power in each octave, at no particular level."""
    size = block_size(length)

    def block(number: int) -> Samples:
        spectrum = np.fft.rfft(np.random.default_rng([seed, number] if number else seed).standard_normal(size))
        hertz = np.fft.rfftfreq(size, 1 / RATE)
        spectrum *= (hertz >= _LOWEST_HERTZ) / np.sqrt(np.maximum(hertz, _LOWEST_HERTZ))
        return np.fft.irfft(spectrum, size).astype(np.float32)

    def make(first: int, last: int) -> Samples:
        blocks = map(block, range(first // size, math.ceil(last / size)))
        return np.concatenate(list(blocks))[first % size :][: last - first]

    return Signal(length, make)


def babble(speech: Signal, *, seed: int) -> Signal:
    """A crowd made of `speech` itself, played backwards so that it adds no words to the transcript."""
    # Evenly spread, so that the talkers do not all pause at once.
    places = (np.arange(_TALKERS) + np.random.default_rng(seed).random(_TALKERS)) / _TALKERS
    talkers = [speech.reversed().looped(-int(place * len(speech)), len(speech)) for place in places]

    def make(first: int, last: int) -> Samples:
        return sum((talker.part(first, last) for talker in talkers), np.zeros(last - first, np.float32))

    return Signal(len(speech), make)


def mix(speech: Signal, noise: Signal, *, snr: float, spans: Sequence[Span]) -> Signal:
    """`speech` with `noise` of the same length, `snr` decibels below it.

    Both levels are measured within `spans`, where someone speaks, so pauses do not change the ratio.
    """
    speech_level, noise_level = level(speech, spans), level(noise, spans)
    if not speech_level or not noise_level:
        raise NoRatio("a signal-to-noise ratio needs both speech and noise within the spans")
    added = noise.scaled(speech_level / noise_level / 10 ** (snr / 20))
    return without_clipping(Signal(len(speech), lambda first, last: speech.part(first, last) + added.part(first, last)))


def without_clipping(sound: Signal) -> Signal:
    """`sound`, turned down as a whole if it would clip."""
    return sound.scaled(_PEAK / max([_PEAK, *(float(np.abs(block).max()) for block in sound)]))
