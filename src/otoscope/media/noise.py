"""Generated noise, and mixing it with speech. Equal seeds give equal sound."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from otoscope.core.audio import RATE
from otoscope.core.span import Span
from otoscope.media.wav import Samples

# Below this a 1/f spectrum would spend most of its power on rumble that masks no speech.
_LOWEST_HERTZ = 80
_TALKERS = 6
_PEAK = 0.95


def rms(samples: Samples) -> float:
    return float(np.sqrt(np.mean(np.square(samples, dtype=np.float64)))) if len(samples) else 0.0


def within(spans: Iterable[Span], length: int) -> NDArray[np.bool_]:
    """For each of `length` samples, whether it lies in one of `spans`."""
    inside = np.zeros(length, bool)
    for span in spans:
        inside[round(span.start * RATE) : round(span.end * RATE)] = True
    return inside


def pink_noise(length: int, *, seed: int) -> Samples:
    """Noise with equal power in each octave, at no particular level."""
    spectrum = np.fft.rfft(np.random.default_rng(seed).standard_normal(length))
    hertz = np.fft.rfftfreq(length, 1 / RATE)
    spectrum *= (hertz >= _LOWEST_HERTZ) / np.sqrt(np.maximum(hertz, _LOWEST_HERTZ))
    return np.fft.irfft(spectrum, length).astype(np.float32)


def babble(speech: Samples, *, seed: int) -> Samples:
    """A crowd made of `speech` itself, played backwards so that it adds no words to the transcript."""
    # Evenly spread, so that the talkers do not all pause at once.
    places = (np.arange(_TALKERS) + np.random.default_rng(seed).random(_TALKERS)) / _TALKERS
    crowd = np.zeros_like(speech)
    for place in places:
        crowd += np.roll(speech[::-1], int(place * len(speech)))
    return crowd


def mix(speech: Samples, noise: Samples, *, snr: float, spans: Sequence[Span]) -> Samples:
    """`speech` with `noise` of the same length, `snr` decibels below it.

    Both levels are measured within `spans`, where someone speaks, so pauses do not change the ratio.
    """
    speaking = within(spans, len(speech))
    speech_level, noise_level = rms(speech[speaking]), rms(noise[speaking])
    if not speech_level or not noise_level:
        raise ValueError("a signal-to-noise ratio needs both speech and noise within the spans")
    return without_clipping(speech + noise * np.float32(speech_level / noise_level / 10 ** (snr / 20)))


def without_clipping(samples: Samples) -> Samples:
    """`samples`, turned down as a whole if they would clip."""
    return samples * np.float32(_PEAK / max(_PEAK, float(np.abs(samples).max(initial=0))))
