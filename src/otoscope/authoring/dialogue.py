"""Voicing a script line by line, so that the time of every turn is exact."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from otoscope.authoring.script import Script
from otoscope.core.audio import RATE
from otoscope.core.errors import InputError
from otoscope.core.span import Span
from otoscope.media.noise import babble, mix, pink_noise, rms, without_clipping
from otoscope.media.wav import Samples

PAUSE_SECONDS = 0.4
"""The same around every line, so that no silence points to an answer."""

_LEVEL = 0.07
"""The RMS of every line: no voice is louder than another, or suffers more from noise."""
_SILENCE = 0.01
"""Below this share of a line's peak, its ends count as silent."""


class Voice(Protocol):
    def __call__(self, text: str) -> Samples:
        """Say `text`."""


@dataclass(frozen=True, slots=True)
class VoicedTurn:
    speaker: str
    text: str
    span: Span


@dataclass(frozen=True, slots=True)
class Dialogue:
    samples: Samples
    turns: tuple[VoicedTurn, ...]
    """One for each line of the script."""


def voice_script(script: Script, voices: Mapping[str, Voice]) -> Dialogue:
    cast = list(dict.fromkeys(line.voice for line in script.lines))
    if missing := [name for name in cast if name not in voices]:
        raise InputError(f"{script.name}: no voice is named {missing[0]!r}; choose from {', '.join(voices)}")

    pause = np.zeros(round(PAUSE_SECONDS * RATE), dtype=np.float32)
    pieces, turns, position = [pause], [], len(pause)
    for line in script.lines:
        speech = _say(voices[line.voice], line.text)
        span = Span(position / RATE, (position + len(speech)) / RATE)
        turns.append(VoicedTurn(f"Speaker {cast.index(line.voice) + 1}", line.text, span))
        pieces += [speech, pause]
        position += len(speech) + len(pause)

    samples = without_clipping(np.concatenate(pieces))
    if script.noise:
        seed = zlib.crc32(script.name.encode())
        pink = script.noise.kind == "pink"
        noise = pink_noise(len(samples), seed=seed) if pink else babble(samples, seed=seed)
        samples = mix(samples, noise, snr=script.noise.snr, spans=[turn.span for turn in turns])
    return Dialogue(samples, tuple(turns))


def _say(voice: Voice, text: str) -> Samples:
    """The line at the common level, without the silence that a voice leaves at its ends."""
    samples = voice(text)
    audible = np.flatnonzero(np.abs(samples) > _SILENCE * np.abs(samples).max(initial=0))
    if not len(audible):
        raise InputError(f"the voice made no sound for {text!r}; reword the line")
    speech = samples[audible[0] : audible[-1] + 1]
    return speech * np.float32(_LEVEL / rms(speech))
