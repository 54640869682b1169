"""Ways of making speech harder to hear. Equal seeds give equal sound."""

from collections.abc import Iterable, Sequence

import numpy as np

from otoscope.core.audio import RATE
from otoscope.core.span import Span
from otoscope.media.encode import resample
from otoscope.media.noise import pink_noise, rms, within, without_clipping
from otoscope.media.wav import Samples

BURST_SNR = -10
_PHONE_BAND, _PHONE_RATE = (300, 3400), 8000
_REVERBERATION = 0.8
"""Seconds in which the room's echo falls by 60 dB."""


def silence(samples: Samples, spans: Iterable[Span]) -> Samples:
    return np.where(within(spans, len(samples)), np.float32(0), samples)


def looped(noise: Samples, length: int, *, seed: int) -> Samples:
    """`length` samples of `noise`, from a random place and round again if it is too short."""
    return np.resize(np.roll(noise, -int(np.random.default_rng(seed).integers(len(noise)))), length)


def bursts(samples: Samples, spans: Sequence[Span], *, speech: Sequence[Span], seed: int) -> Samples:
    """Loud noise within `spans` alone, `BURST_SNR` against the level of `speech`."""
    inside = within(spans, len(samples))
    noise = pink_noise(len(samples), seed=seed)
    gain = rms(samples[within(speech, len(samples))]) / (rms(noise[inside]) or 1) / 10 ** (BURST_SNR / 20)
    # The burst may clip, as a real one would; turning it down would change the speech around it.
    return np.clip(samples + inside * noise * np.float32(gain), -1, 1)


def telephone(samples: Samples) -> Samples:
    """The 300-3,400 Hz band, at 8 kHz, in the 8-bit mu-law of G.711."""
    spectrum, hertz = np.fft.rfft(samples), np.fft.rfftfreq(len(samples), 1 / RATE)
    low, high = _PHONE_BAND
    spectrum *= np.interp(hertz, [low - 100, low, high, high + 200], [0, 1, 1, 0])
    narrow = resample(without_clipping(np.fft.irfft(spectrum, len(samples)).astype(np.float32)), RATE, _PHONE_RATE)
    steps = np.rint(127 * np.log1p(255 * np.abs(narrow)) / np.log(256))
    wide = resample((np.sign(narrow) * (256 ** (steps / 127) - 1) / 255).astype(np.float32), _PHONE_RATE)
    return np.pad(wide, (0, len(samples)))[: len(samples)]


def reverberate(samples: Samples, *, seed: int) -> Samples:
    """A hall whose echo is as strong as the direct sound, which keeps its timing and overall level."""
    times = np.arange(round(_REVERBERATION * RATE)) / RATE
    response = np.random.default_rng(seed).standard_normal(len(times)) * 10 ** (-3 * times / _REVERBERATION)
    response[: RATE // 100] = 0
    response /= np.linalg.norm(response)
    response[0] = 1
    size = 1 << (len(samples) + len(response)).bit_length()
    echoed = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[: len(samples)].astype(np.float32)
    return without_clipping(echoed * np.float32(rms(samples) / (rms(echoed) or 1)))
