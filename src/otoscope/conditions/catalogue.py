"""The conditions: what each shows of an item, and when it cannot apply."""

from abc import ABC, abstractmethod

from otoscope.conditions.consult import consult
from otoscope.conditions.passage import Passage, with_speakers, words_only
from otoscope.conditions.recognition import recognise, recognise_channels
from otoscope.conditions.sitting import Setup, Sitting, all_of
from otoscope.core.audio import Audio, Recording
from otoscope.core.errors import InputError
from otoscope.core.item import Clip, Item
from otoscope.core.request import Part, Reply, Role
from otoscope.core.transcript import Transcript


class Condition(ABC):
    hears = False
    """Whether the model under test is given the sound."""
    recognises = False
    """Whether it may call on the run's recogniser."""
    splits_channels = False

    def __init__(self, name: str) -> None:
        self.name = name

    def needs_recording(self, item: Item) -> bool:
        return False

    def obstacle(self, item: Item, recording: Recording | None, setup: Setup) -> str | None:
        """Why the item is skipped, if it is."""
        return None

    @abstractmethod
    async def sample(self, sitting: Sitting, clip: Clip) -> Part | None:
        """What stands for a voice sample."""

    @abstractmethod
    async def material(self, sitting: Sitting) -> Audio | Passage | None:
        """What stands for the recording."""

    async def answer(self, sitting: Sitting) -> Reply:
        item = sitting.item
        shown = await all_of(self.sample(sitting, clip) for clip in item.clips)
        labelled = [(clip.label, part) for clip, part in zip(item.clips, shown, strict=True) if part is not None]
        samples = [part for pair in labelled for part in pair]
        reply = await consult(sitting, samples, None if item.clips_only else await self.material(sitting))
        if sitting.heard == "":
            sitting.warnings.append("the recogniser found no speech")
        return reply


class Sound(Condition):
    hears = True

    def needs_recording(self, item: Item) -> bool:
        return True

    async def sample(self, sitting: Sitting, clip: Clip) -> Part:
        cut = sitting.audio.cut(clip.span)
        if sitting.setup.cascade:
            return await recognise(sitting, Role.CASCADE_RECOGNISER, cut) or sitting.wording.no_speech
        return cut

    async def material(self, sitting: Sitting) -> Audio:
        return sitting.audio


class Oracle(Condition):
    def obstacle(self, item: Item, recording: Recording | None, setup: Setup) -> str | None:
        return "no reference transcript" if item.transcript is None else _untimed(item, item.transcript)

    async def sample(self, sitting: Sitting, clip: Clip) -> Part:
        return _words_in(self.reference(sitting), clip) or sitting.wording.no_speech

    async def material(self, sitting: Sitting) -> Passage:
        return with_speakers(self.reference(sitting), sitting.wording)

    def reference(self, sitting: Sitting) -> Transcript:
        assert sitting.item.transcript is not None
        return sitting.item.transcript


class PlainOracle(Oracle):
    async def material(self, sitting: Sitting) -> Passage:
        return words_only(self.reference(sitting).words, sitting.wording)


class Recognised(Condition):
    recognises = True

    def given(self, item: Item) -> Transcript | None:
        """The transcript that spares a recogniser."""
        return item.asr_transcript

    def needs_recording(self, item: Item) -> bool:
        return self.given(item) is None

    def obstacle(self, item: Item, recording: Recording | None, setup: Setup) -> str | None:
        if given := self.given(item):
            return _untimed(item, given)
        return None if Role.RECOGNISER in setup.accepts else "no asr_transcript, and no --asr to make one"

    async def sample(self, sitting: Sitting, clip: Clip) -> Part:
        if given := self.given(sitting.item):
            return _words_in(given, clip) or sitting.wording.no_speech
        return await recognise(sitting, Role.RECOGNISER, sitting.audio.cut(clip.span)) or sitting.wording.no_speech

    async def material(self, sitting: Sitting) -> Passage:
        if given := self.given(sitting.item):
            sitting.heard = given.words
            return with_speakers(given, sitting.wording)
        sitting.heard = await recognise(sitting, Role.RECOGNISER, sitting.audio)
        return words_only(sitting.heard, sitting.wording)


class RecognisedChannels(Recognised):
    splits_channels = True

    def given(self, item: Item) -> None:
        return None

    def obstacle(self, item: Item, recording: Recording | None, setup: Setup) -> str | None:
        return None if recording and recording.channels else "the recording has no separate channels"

    async def material(self, sitting: Sitting) -> Passage:
        assert sitting.recording
        transcript = await recognise_channels(sitting, Role.RECOGNISER, sitting.recording.channels)
        sitting.heard = transcript.words
        return with_speakers(transcript, sitting.wording)


class Blind(Condition):
    async def sample(self, sitting: Sitting, clip: Clip) -> None:
        return None

    async def material(self, sitting: Sitting) -> None:
        return None


_CONDITIONS: dict[str, type[Condition]] = {
    "audio": Sound,
    "oracle": Oracle,
    "oracle@plain": PlainOracle,
    "asr": Recognised,
    "asr@channels": RecognisedChannels,
    "blind": Blind,
}


def find_condition(name: str) -> Condition:
    name = name.strip().lower()
    if name not in _CONDITIONS:
        raise InputError(f"there is no condition '{name}'; choose among {', '.join(_CONDITIONS)}")
    return _CONDITIONS[name](name)


def _untimed(item: Item, transcript: Transcript) -> str | None:
    if item.clips and not transcript.spoken().timed:
        return "the transcript has no times, so the words of a voice sample cannot be found"
    return None


def _words_in(transcript: Transcript, clip: Clip) -> str:
    """The turns that make up most of the clip or lie mostly within it."""
    return " ".join(
        turn.text
        for turn in transcript.spoken().turns
        if turn.span and turn.span.overlap(clip.span) > min(turn.span.duration, clip.span.duration) / 2
    )
