"""Laying voiced lines out in time, so that every turn is exact."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from otoscope.authoring.synth.script import BackgroundNoise, ScriptLine
from otoscope.core.audio import RATE
from otoscope.core.errors import InputError
from otoscope.core.span import Span
from otoscope.media.encode import change_tempo
from otoscope.media.noise import babble, mix, pink_noise, rms, without_clipping
from otoscope.media.signal import Signal
from otoscope.media.wav import Samples

PAUSE_SECONDS = 0.4
"""The same around every line, so that no silence points to an answer."""

_LEVEL = 0.07
"""The RMS of every line: no voice is louder than another, or suffers more from noise."""
_SILENCE = 0.01
"""Below this share of a line's peak, its ends count as silent."""
_MOST_UNEQUAL = 1.5
"""Two lines of that ratio meet at tempos of 1.2 and 0.8, beyond which the change itself is heard."""


@dataclass(frozen=True, slots=True)
class SpokenLine:
    line: ScriptLine
    samples: Samples


@dataclass(frozen=True, slots=True)
class VoicedTurn:
    speaker: str
    text: str
    span: Span


@dataclass(frozen=True, slots=True)
class Dialogue:
    samples: Samples
    turns: tuple[VoicedTurn, ...]
    """One for each line."""


def tidy(samples: Samples) -> Samples:
    """At the common level, without the silence that a voice leaves at its ends."""
    audible = np.flatnonzero(np.abs(samples) > _SILENCE * np.abs(samples).max())
    speech = samples[audible[0] : audible[-1] + 1]
    return speech * np.float32(_LEVEL / rms(speech))


def even_out(first: SpokenLine, second: SpokenLine) -> tuple[SpokenLine, SpokenLine]:
    """A pair's two forms of a line, equally long. Padding the shorter would let its silence give the answer away."""
    shorter, longer = sorted((len(first.samples), len(second.samples)))
    only_tone = first.line.text == second.line.text and first.line.instructions != second.line.instructions
    if only_tone and np.array_equal(first.samples, second.samples):
        raise InputError(
            f"{first.line.text!r} sounds exactly the same under two different instructions, so the server ignores "
            "them; choose a model that follows instructions"
        )
    if shorter == longer:
        return first, second
    if longer > _MOST_UNEQUAL * shorter:
        remedy = "ask for one pace in both instructions, or try another --seed" if only_tone else "word them more alike"
        raise InputError(
            f"{first.line.text!r} and {second.line.text!r} last {len(first.samples) / RATE:.1f} s and "
            f"{len(second.samples) / RATE:.1f} s, which would give the answer away; {remedy}"
        )
    length = (shorter + longer) // 2
    one, other = (
        replace(each, samples=np.concatenate([*change_tempo(Signal.of(each.samples), len(each.samples) / length)]))
        for each in (first, second)
    )
    return one, other


def place(lines: Sequence[SpokenLine]) -> tuple[list[int], int]:
    """The sample at which each line starts, and the recording's length."""
    pause = round(PAUSE_SECONDS * RATE)
    starts: list[int] = []
    busy_until: dict[str, int] = {}
    for at, said in enumerate(lines):
        start = max(busy_until.values(), default=0) + pause
        if said.line.overlap:
            start = starts[-1] + round(len(lines[at - 1].samples) * (1 - said.line.overlap))
            if start < busy_until.get(said.line.voice, 0):
                raise InputError(f"{said.line.text!r} would begin while its voice still speaks; lower its overlap")
        starts.append(start)
        busy_until[said.line.voice] = start + len(said.samples)
    return starts, max(busy_until.values()) + pause


def lay_out(lines: Sequence[SpokenLine], noise: BackgroundNoise | None = None, *, seed: int = 0) -> Dialogue:
    speakers = list(dict.fromkeys(said.line.voice for said in lines))
    starts, length = place(lines)
    samples, turns = np.zeros(length, np.float32), []
    for said, start in zip(lines, starts, strict=True):
        end = start + len(said.samples)
        samples[start:end] += said.samples
        speaker = f"Speaker {speakers.index(said.line.voice) + 1}"
        turns.append(VoicedTurn(speaker, said.line.text, Span(start / RATE, end / RATE)))
    speech = without_clipping(Signal.of(samples))
    if noise:
        sound = pink_noise(length, seed=seed) if noise.kind == "pink" else babble(speech, seed=seed)
        speech = mix(speech, sound, snr=noise.snr, spans=[turn.span for turn in turns])
    return Dialogue(speech.whole(), tuple(turns))
