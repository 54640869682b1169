"""What a view is: what it shows of an item, and when it cannot apply."""

from abc import ABC, abstractmethod
from dataclasses import replace

from otoscope.conditions.dialogue import history_of
from otoscope.conditions.gather import all_of
from otoscope.conditions.media_input import MediaInput
from otoscope.conditions.state import Setup, TaskOutput, TaskState
from otoscope.conditions.text_input import TextInput
from otoscope.conditions.windows import respond
from otoscope.core.audio import Audio
from otoscope.core.condition import Shown
from otoscope.core.item import Clip, Item
from otoscope.core.request import Part
from otoscope.core.video import Media

NO_SOUND = "the video has no audio track"


class View(ABC):
    shows: Shown
    splits_channels = False

    def needs_recording(self, item: Item) -> bool:
        return False

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        """Why the item is skipped, if it is."""
        return None

    async def sample(self, state: TaskState, clip: Clip) -> Part | None:
        """What stands for a voice sample."""
        return None

    async def earlier(self, state: TaskState, number: int) -> Audio | str:
        """What stands for that one of a dialogue's spoken turns."""
        return ""

    @abstractmethod
    async def material(self, state: TaskState) -> MediaInput | TextInput | None:
        """What stands for the recording."""

    async def answer(self, state: TaskState) -> TaskOutput:
        item = state.item
        shown = await all_of(self.sample(state, clip) for clip in item.clips)
        labelled = [(clip.label, part) for clip, part in zip(item.clips, shown, strict=True) if part is not None]
        samples = [part for pair in labelled for part in pair]
        spoken = await all_of(self.earlier(state, number) for number in range(len(item.spoken_turns)))
        state = replace(state, history=history_of(item, [part or state.wording.no_speech for part in spoken]))
        output = await respond(state, samples, None if item.clips_only else await self.material(state))
        heard = () if output.heard is None else tuple(part for part in spoken if isinstance(part, str))
        return replace(output, heard_earlier=heard)


def voice_sample(state: TaskState, clip: Clip) -> Audio:
    return (state.voices or state.audio).cut(clip.span)
