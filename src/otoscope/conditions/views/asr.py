"""`asr`: a recogniser's transcript, of the mix or of each channel."""

from dataclasses import replace

from otoscope.conditions.media_input import MediaInput
from otoscope.conditions.recognition import recognise, recognise_channels, recognise_turns
from otoscope.conditions.state import Setup, TaskState
from otoscope.conditions.text_input import TextInput, as_text_input
from otoscope.conditions.views.base import NO_SOUND, View, voice_sample
from otoscope.conditions.views.oracle import untimed, words_in
from otoscope.core.condition import Shown
from otoscope.core.item import Clip, Item
from otoscope.core.request import Part, Role
from otoscope.core.transcript import Transcript
from otoscope.core.video import Media
from otoscope.scoring.text.recognised import as_spoken, words_of


class Recognised(View):
    shows = Shown.RECOGNISED

    def needs_recording(self, item: Item) -> bool:
        return item.asr_transcript is None

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        if item.asr_transcript and all(turn.recognised is not None for turn in item.spoken_turns):
            return untimed(item, as_spoken(item.asr_transcript))
        if Role.RECOGNISER not in setup.accepts:
            return "no asr_transcript, and no --asr to make one"
        return None if media.recording else NO_SOUND

    async def sample(self, state: TaskState, clip: Clip) -> Part:
        if given := state.item.asr_transcript:
            return words_in(as_spoken(given), clip) or state.wording.no_speech
        return await recognise(state.recogniser(Role.RECOGNISER), voice_sample(state, clip)) or state.wording.no_speech

    async def earlier(self, state: TaskState, number: int) -> str:
        if (given := state.item.spoken_turns[number].recognised) is not None:
            return words_of(given)
        return await recognise(state.recogniser(Role.RECOGNISER), state.media.earlier[number])

    async def material(self, state: TaskState) -> MediaInput | TextInput:
        return await recognised_text(state, Role.RECOGNISER, state.item.asr_transcript, timed=False)


class RecognisedChannels(Recognised):
    splits_channels = True

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return None if media.recording and media.recording.channels else "the recording has no separate channels"

    async def material(self, state: TaskState) -> TextInput:
        assert state.media.recording
        transcript = await recognise_channels(state.recogniser(Role.RECOGNISER), state.media.recording.channels)
        return await recognised_text(state, Role.RECOGNISER, transcript, timed=False)


async def recognised_text(state: TaskState, role: Role, given: Transcript | None, *, timed: bool) -> TextInput:
    """`given`, or else what the recogniser hears; with times if they are always wanted, or the item needs them."""
    clock = state.clock or (str if timed else None)
    if given:
        transcript = as_spoken(given)
    else:
        transcript = await recognise_turns(state.recogniser(role), state.audio, timed=bool(clock))
    return replace(as_text_input(transcript, state.wording, clock), heard=transcript.words)
