"""`audio`: the sound itself."""

from otoscope.conditions.media_input import MediaInput
from otoscope.conditions.recognition import recognise
from otoscope.conditions.state import Setup, TaskState
from otoscope.conditions.text_input import TextInput
from otoscope.conditions.views.base import NO_SOUND, View, voice_sample
from otoscope.core.audio import Audio
from otoscope.core.condition import Shown
from otoscope.core.item import Clip, Item
from otoscope.core.request import Part, Role
from otoscope.core.video import Media


class Sound(View):
    shows = Shown.SOUND

    def needs_recording(self, item: Item) -> bool:
        return True

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return None if media.recording else NO_SOUND

    async def sample(self, state: TaskState, clip: Clip) -> Part:
        if state.setup.cascade:
            return (
                await recognise(state.recogniser(Role.CASCADE_RECOGNISER), voice_sample(state, clip))
                or state.wording.no_speech
            )
        return voice_sample(state, clip)

    async def earlier(self, state: TaskState, number: int) -> Audio | str:
        audio = state.media.earlier[number]
        return await recognise(state.recogniser(Role.CASCADE_RECOGNISER), audio) if state.setup.cascade else audio

    async def material(self, state: TaskState) -> MediaInput | TextInput:
        return MediaInput(state.audio)
