"""Recordings that a stand-in model can tell apart: each is a tone, and its pitch is what it says."""

import wave

import av
import numpy as np


def tone(hertz, seconds=1.0, rate=16000):
    return 0.4 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def chatter(seed, seconds, rate=16000):
    """Syllables of random pitch and loudness, which tell one moment from another as speech does."""
    dice, time = np.random.default_rng(seed), np.arange(rate // 8) / rate
    pitches, levels = (
        dice.uniform(300, 3000, (round(8 * seconds), 3, 1)),
        dice.uniform(0.05, 0.2, (round(8 * seconds), 3, 1)),
    )
    return ((levels * np.sin(2 * np.pi * pitches * time)).sum(axis=1) * np.hanning(len(time))).ravel()


def pitch(samples, rate=16000):
    return round(np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples))


def write_wav(path, samples, rate=16000):
    """`samples` is one channel, or channels x samples."""
    channels = np.atleast_2d(samples)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, rate, 0, "NONE", ""))
        file.writeframes(np.rint(channels.T * 32767).astype("<i2").tobytes())
    return path


def write_encoded(path, samples, rate, codec, **tags):
    channels = np.atleast_2d(samples).astype(np.float32)
    layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(channels)]
    with av.open(str(path), "w") as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels.T).reshape(1, -1), "flt", layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
