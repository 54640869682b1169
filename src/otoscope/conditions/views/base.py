"""The unmodified conditions: what each shows of an item, and when it cannot apply."""

from abc import ABC, abstractmethod

from otoscope.conditions.media_input import Footage
from otoscope.conditions.recognition import recognise, recognise_channels, recognise_turns
from otoscope.conditions.state import Setup, Sitting, all_of
from otoscope.conditions.text_input import Passage, as_passage, words_only
from otoscope.conditions.windows import consult
from otoscope.core.audio import Audio
from otoscope.core.item import Clip, Item
from otoscope.core.request import Part, Reply, Role
from otoscope.core.transcript import Transcript
from otoscope.core.video import Media, Video

_NO_SOUND = "the video has no sound track"


class View(ABC):
    hears = False
    """Whether the model under test is given the sound."""
    sees = False
    """Whether it is given the picture."""
    recognises = False
    """Whether the run's recogniser may be given the sound."""
    splits_channels = False

    def __init__(self, name: str) -> None:
        self.name = name

    def needs_recording(self, item: Item) -> bool:
        return False

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        """Why the item is skipped, if it is."""
        return None

    async def sample(self, sitting: Sitting, clip: Clip) -> Part | None:
        """What stands for a voice sample."""
        return None

    @abstractmethod
    async def material(self, sitting: Sitting) -> Footage | Passage | None:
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


class Sound(View):
    hears = True

    def needs_recording(self, item: Item) -> bool:
        return True

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return None if media.recording else _NO_SOUND

    async def sample(self, sitting: Sitting, clip: Clip) -> Part:
        if sitting.setup.cascade:
            return await recognise(sitting, Role.CASCADE_RECOGNISER, _voice(sitting, clip)) or sitting.wording.no_speech
        return _voice(sitting, clip)

    async def material(self, sitting: Sitting) -> Footage:
        return Footage(sitting.audio)


class Oracle(View):
    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return "no reference transcript" if item.transcript is None else _untimed(item, item.transcript)

    async def sample(self, sitting: Sitting, clip: Clip) -> Part:
        return _words_in(self.reference(sitting), clip) or sitting.wording.no_speech

    async def material(self, sitting: Sitting) -> Passage:
        return as_passage(self.reference(sitting), sitting.wording, sitting.clock)

    def reference(self, sitting: Sitting) -> Transcript:
        assert sitting.item.transcript is not None
        return sitting.item.transcript


class PlainOracle(Oracle):
    async def material(self, sitting: Sitting) -> Passage:
        return words_only(self.reference(sitting).words, sitting.wording)


class Recognised(View):
    recognises = True

    def needs_recording(self, item: Item) -> bool:
        return item.asr_transcript is None

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        if item.asr_transcript:
            return _untimed(item, item.asr_transcript)
        if Role.RECOGNISER not in setup.accepts:
            return "no asr_transcript, and no --asr to make one"
        return None if media.recording else _NO_SOUND

    async def sample(self, sitting: Sitting, clip: Clip) -> Part:
        if given := sitting.item.asr_transcript:
            return _words_in(given, clip) or sitting.wording.no_speech
        return await recognise(sitting, Role.RECOGNISER, _voice(sitting, clip)) or sitting.wording.no_speech

    async def material(self, sitting: Sitting) -> Footage | Passage:
        return await _heard(sitting, Role.RECOGNISER, sitting.item.asr_transcript, timed=False)


class RecognisedChannels(Recognised):
    splits_channels = True

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return None if media.recording and media.recording.channels else "the recording has no separate channels"

    async def material(self, sitting: Sitting) -> Passage:
        assert sitting.media.recording
        transcript = await recognise_channels(sitting, Role.RECOGNISER, sitting.media.recording.channels)
        return await _heard(sitting, Role.RECOGNISER, transcript, timed=False)


class Blind(View):
    async def material(self, sitting: Sitting) -> None:
        return None


class Picture(View):
    sees = True

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return _unseen(item, media)

    async def material(self, sitting: Sitting) -> Footage:
        return Footage(_video(sitting))


class PictureAndSound(Sound):
    sees = True

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return _unseen(item, media) or super().obstacle(item, media, setup)

    async def material(self, sitting: Sitting) -> Footage:
        if sitting.setup.cascade:
            return Footage(_video(sitting), await _heard(sitting, Role.CASCADE_RECOGNISER, None, timed=True))
        return Footage(_video(sitting).with_sound(sitting.audio))


class PictureAndRecognised(Recognised):
    sees = True

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return _unseen(item, media) or super().obstacle(item, media, setup)

    async def material(self, sitting: Sitting) -> Footage:
        return Footage(_video(sitting), await _heard(sitting, Role.RECOGNISER, sitting.item.asr_transcript, timed=True))


async def _heard(sitting: Sitting, role: Role, given: Transcript | None, *, timed: bool) -> Passage:
    """`given`, or else what the recogniser hears; with times if they are always wanted, or the item needs them."""
    clock = sitting.clock or (str if timed else None)
    transcript = given or await recognise_turns(sitting, role, sitting.audio, timed=bool(clock))
    sitting.heard = transcript.words
    return as_passage(transcript, sitting.wording, clock)


def _voice(sitting: Sitting, clip: Clip) -> Audio:
    return (sitting.voices or sitting.audio).cut(clip.span)


def _video(sitting: Sitting) -> Video:
    assert sitting.media.video
    return sitting.media.video


def _unseen(item: Item, media: Media) -> str | None:
    return "no video" if media.video is None else "the item has only voice samples" if item.clips_only else None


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
