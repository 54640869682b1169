import numpy as np
import pytest

from otoscope.core.audio import RATE
from otoscope.core.span import Span
from otoscope.media.noise import mix, pink_noise
from otoscope.media.signal import Signal


def test_pink_noise_has_equal_power_in_each_octave():
    power = np.abs(np.fft.rfft(pink_noise(10 * RATE, seed=1).whole())) ** 2
    assert power[2_500:5_000].sum() == pytest.approx(power[20_000:40_000].sum(), rel=0.1)


def test_the_seed_decides_the_noise():
    assert np.array_equal(pink_noise(999, seed=1).whole(), pink_noise(999, seed=1).whole())
    assert not np.array_equal(pink_noise(999, seed=1).whole(), pink_noise(999, seed=2).whole())


def test_a_loud_mix_is_turned_down_instead_of_clipped():
    speech = np.sin(np.arange(RATE, dtype=np.float32))
    mixed = mix(Signal.of(speech), pink_noise(RATE, seed=1), snr=-10, spans=[Span(0, 1)]).whole()
    assert np.abs(mixed).max() < 1
    assert np.count_nonzero(np.abs(mixed) == np.abs(mixed).max()) == 1


def test_silence_has_no_signal_to_noise_ratio():
    with pytest.raises(ValueError, match="needs both speech and noise"):
        mix(Signal.of(np.zeros(RATE, np.float32)), pink_noise(RATE, seed=1), snr=5, spans=[Span(0, 1)])
