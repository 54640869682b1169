"""Modifiers that test robustness: noise, a telephone line, a hall, another speed, another order of options."""

import asyncio
import random
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace

from otoscope.conditions.gather import all_of
from otoscope.conditions.modifiers.base import Modifier, Proceed, change_sound, seed_for
from otoscope.conditions.references import clock_in, refers_to_options
from otoscope.conditions.state import Inapplicable, TaskOutput, TaskState
from otoscope.core.audio import Audio
from otoscope.core.condition import Effect
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.span import Span, crop, support
from otoscope.core.target import Choice
from otoscope.media import noise, perturb
from otoscope.media.encode import change_tempo
from otoscope.media.frames import stretched
from otoscope.media.signal import Signal
from otoscope.media.speech import utterances
from otoscope.media.wav import Samples
from otoscope.storage.cache import Cache

_BURST_SECONDS = 2.0


class _Perturbation(Modifier):
    effect = Effect.DEGRADES
    on_evidence = False
    """The evidence lies in the item's own recording, so a dialogue's earlier turns then stay as they are."""

    @abstractmethod
    def change(self, state: TaskState, audio: Audio, seed: int) -> Iterable[Samples]: ...

    def recipe(self, state: TaskState) -> object:
        """What the change depends on, beside its name, the sound and the seed."""
        return None

    async def answer(self, state: TaskState, proceed: Proceed) -> TaskOutput:
        def change(audio: Audio) -> Iterable[Samples]:
            # Not seeded by the level, so that an audiogram's points differ in nothing else.
            return self.change(state, audio, seed_for(state, self.name, audio.digest))

        clean, recipe = state.media.recording, [self.name, state.setup.seed, self.recipe(state)]
        changed = await change_sound(state, recipe, change, voices=True, earlier=not self.on_evidence)
        if clean and not self.changes_picture and clean.audio.digest == changed.audio.digest:
            raise Inapplicable(f"@{self.name} did not change the audio")
        return await proceed(changed)

    def number(self, argument: str | None, meaning: str, lowest: float, highest: float, example: str) -> float:
        try:
            if lowest <= (value := float((argument or "").removesuffix("db"))) <= highest:
                return value
        except ValueError:
            pass
        raise InputError(f"@{self.name} needs {meaning} from {lowest:g} to {highest:g}, as in @{self.name}:{example}")


def _speech(audio: Audio) -> list[Span]:
    """Where someone speaks; all of it, if it holds no speech."""
    return [part.span for part in utterances(audio, pause=0.2, margin=0)] or [audio.span]


class Noise(_Perturbation):
    def read_argument(self, argument: str | None) -> None:
        self.snr = self.number(argument, "a signal-to-noise ratio in dB", -40, 60, "5")

    def recipe(self, state: TaskState) -> object:
        return [self.snr, [each.digest for each in state.setup.noises]]

    def change(self, state: TaskState, audio: Audio, seed: int) -> Iterable[Samples]:
        sound = Signal.of(audio)
        try:
            return noise.mix(sound, self.source(state, sound, seed), snr=self.snr, spans=_speech(audio))
        except noise.NoRatio:
            return sound

    def source(self, state: TaskState, sound: Signal, seed: int) -> Signal:
        if not state.setup.noises:
            return noise.pink_noise(len(sound), seed=seed)
        return perturb.looped(Signal.of(random.Random(seed).choice(state.setup.noises)), len(sound), seed=seed)


class Babble(Noise):
    def recipe(self, state: TaskState) -> object:
        return self.snr

    def source(self, state: TaskState, sound: Signal, seed: int) -> Signal:
        return noise.babble(sound, seed=seed)


class Phone(_Perturbation):
    def change(self, state: TaskState, audio: Audio, seed: int) -> Iterable[Samples]:
        return perturb.telephone(Signal.of(audio))


class Reverb(_Perturbation):
    def change(self, state: TaskState, audio: Audio, seed: int) -> Iterable[Samples]:
        return perturb.reverberate(Signal.of(audio), seed=seed)


class Burst(_Perturbation):
    def read_argument(self, argument: str | None) -> None:
        if argument not in (None, "evidence"):
            raise InputError("write @burst, or @burst:evidence")
        self.on_evidence = argument is not None

    def obstacle(self, item: Item) -> str | None:
        if item.clips_only:
            return "the item has only voice samples"
        return "no reference audio evidence" if self.on_evidence and not item.evidence.audio else None

    def recipe(self, state: TaskState) -> object:
        return [(span.start, span.end) for span in state.item.evidence.audio] if self.on_evidence else None

    def change(self, state: TaskState, audio: Audio, seed: int) -> Iterable[Samples]:
        speech = _speech(audio)
        if self.on_evidence:
            spans = [Span(span.start + span.duration / 2, span.end) for span in support(state.item.evidence.audio)]
        else:
            # On speech if the second half has any: a burst in a pause would test nothing.
            half = Span(audio.seconds / 2, audio.seconds)
            places, dice = crop(speech, half) or (half,), random.Random(seed)
            (place,) = dice.choices(places, [span.duration for span in places])
            start = max(
                half.start, min(dice.uniform(place.start, place.end) - _BURST_SECONDS / 2, half.end - _BURST_SECONDS)
            )
            spans = [Span(start, min(half.end, start + _BURST_SECONDS))]
        return perturb.bursts(Signal.of(audio), spans, speech=speech, seed=seed)


class Speed(_Perturbation):
    effect = Effect.ALTERS
    changes_picture = True

    def read_argument(self, argument: str | None) -> None:
        self.factor = self.number(argument, "a factor", 0.5, 2, "1.25")

    def recipe(self, state: TaskState) -> object:
        return self.factor

    def change(self, state: TaskState, audio: Audio, seed: int) -> Iterable[Samples]:
        return change_tempo(Signal.of(audio), self.factor)

    async def answer(self, state: TaskState, proceed: Proceed) -> TaskOutput:
        if clock_in(state.item, state.media.seconds):
            raise Inapplicable("the question names times, which another speed would make false")
        state = replace(state, item=state.item.stretched(1 / self.factor), stretch=state.stretch / self.factor)
        if video := state.media.video:
            video = await asyncio.to_thread(stretched, video, 1 / self.factor, Cache.default())
            state = replace(state, media=replace(state.media, video=video))
        return await super().answer(state, proceed)


class Afresh(Modifier):
    """Changes nothing, but as the sound counts as changed, the recogniser is used in place of `asr_transcript`."""

    effect = Effect.KEEPS

    async def answer(self, state: TaskState, proceed: Proceed) -> TaskOutput:
        return await proceed(state)


class Rotate(Modifier):
    effect = Effect.KEEPS
    changes_sound = False

    def obstacle(self, item: Item) -> str | None:
        if not isinstance(item.target, Choice):
            return "no options to rotate"
        return "an option refers to others by their place" if refers_to_options(item) else None

    async def answer(self, state: TaskState, proceed: Proceed) -> TaskOutput:
        others = [replace(state, item=state.item.rotated(steps)) for steps in range(1, len(state.item.options))]
        first, *rest = await all_of(map(proceed, [state, *others]))
        warnings = tuple(warning for each in (first, *rest) for warning in each.warnings)
        return replace(first, rotations=tuple(each.reply for each in rest), warnings=warnings)
