"""Ways of making speech harder to hear. Equal seeds give equal sound."""

from collections.abc import Iterator, Sequence

import numpy as np

from otoscope.core.audio import RATE
from otoscope.core.span import Span
from otoscope.media.encode import resampled, with_length
from otoscope.media.noise import level, pink_noise, within, without_clipping
from otoscope.media.signal import Signal, block_size
from otoscope.media.wav import Samples

BURST_SNR = -10
_PHONE_BAND, _PHONE_RATE = (300, 3400), 8000
_RINGING = 1 << 14
"""Samples after which the telephone's filter has died away."""
_REVERBERATION = 0.8
"""Seconds in which the room's echo falls by 60 dB."""


def silence(sound: Signal, spans: Sequence[Span]) -> Signal:
    return Signal(
        len(sound), lambda first, last: np.where(within(spans, first, last), np.float32(0), sound.part(first, last))
    )


def looped(noise: Signal, length: int, *, seed: int) -> Signal:
    """`length` samples of `noise`, from a random place and round again if it is too short."""
    return noise.looped(int(np.random.default_rng(seed).integers(len(noise))), length)


def bursts(sound: Signal, spans: Sequence[Span], *, speech: Sequence[Span], seed: int) -> Signal:
    """Loud noise within `spans` alone, `BURST_SNR` against the level of `speech`."""
    noise = pink_noise(len(sound), seed=seed)
    gain = np.float32(level(sound, speech) / (level(noise, spans) or 1) / 10 ** (BURST_SNR / 20))

    def make(first: int, last: int) -> Samples:
        samples, inside = sound.part(first, last), within(spans, first, last)
        # The burst may clip, as a real one would; turning it down would change the speech around it.
        return np.clip(samples + inside * noise.part(first, last) * gain, -1, 1) if inside.any() else samples

    return Signal(len(sound), make)


def telephone(sound: Signal) -> Iterator[Samples]:
    """The 300-3,400 Hz band, at 8 kHz, in the 8-bit mu-law of G.711."""

    def band(samples: Samples) -> Samples:
        # Silence after a block keeps its end from ringing into its start.
        size = len(samples) if len(sound) == block_size(len(sound)) else (len(samples) // _RINGING + 2) * _RINGING
        spectrum, hertz = np.fft.rfft(samples, size), np.fft.rfftfreq(size, 1 / RATE)
        low, high = _PHONE_BAND
        spectrum *= np.interp(hertz, [low - 100, low, high, high + 200], [0, 1, 1, 0])
        return np.fft.irfft(spectrum, size)[: len(samples)].astype(np.float32)

    narrow = resampled(without_clipping(sound.filtered(band, reach=_RINGING)), RATE, _PHONE_RATE)
    return with_length(resampled(map(_in_mu_law, narrow), _PHONE_RATE), len(sound))


def _in_mu_law(samples: Samples) -> Samples:
    steps = np.rint(127 * np.log1p(255 * np.abs(samples)) / np.log(256))
    return np.asarray(np.sign(samples) * (256 ** (steps / 127) - 1) / 255, np.float32)


def reverberate(sound: Signal, *, seed: int) -> Signal:
    """A hall whose echo is as strong as the direct sound, which keeps its timing and overall level."""
    times = np.arange(round(_REVERBERATION * RATE)) / RATE
    response = np.random.default_rng(seed).standard_normal(len(times)) * 10 ** (-3 * times / _REVERBERATION)
    response[: RATE // 100] = 0
    response /= np.linalg.norm(response)
    response[0] = 1

    def echo(samples: Samples) -> Samples:
        size = 1 << (len(samples) + len(response)).bit_length()
        return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[: len(samples)].astype(np.float32)

    echoed = sound.filtered(echo, reach=len(response))
    return without_clipping(echoed.scaled(level(sound) / (level(echoed) or 1)))
