"""`video`, `av` and `video+asr`: the picture, alone or with the sound or its transcript."""

from otoscope.conditions.media_input import MediaInput
from otoscope.conditions.state import Setup, TaskState
from otoscope.conditions.views.asr import Recognised, recognised_text
from otoscope.conditions.views.audio import Sound
from otoscope.conditions.views.base import View
from otoscope.core.condition import Shown
from otoscope.core.item import Item
from otoscope.core.request import Role
from otoscope.core.video import Media, Video


class Picture(View):
    shows = Shown.PICTURE

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return _unseen(item, media)

    async def material(self, state: TaskState) -> MediaInput:
        return MediaInput(_video(state))


class PictureAndSound(Sound):
    shows = Shown.PICTURE | Shown.SOUND

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return _unseen(item, media) or super().obstacle(item, media, setup)

    async def material(self, state: TaskState) -> MediaInput:
        if state.setup.cascade:
            return MediaInput(_video(state), await recognised_text(state, Role.CASCADE_RECOGNISER, None, timed=True))
        return MediaInput(_video(state).with_sound(state.audio))


class PictureAndRecognised(Recognised):
    shows = Shown.PICTURE | Shown.RECOGNISED

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        return _unseen(item, media) or super().obstacle(item, media, setup)

    async def material(self, state: TaskState) -> MediaInput:
        return MediaInput(
            _video(state), await recognised_text(state, Role.RECOGNISER, state.item.asr_transcript, timed=True)
        )


def _video(state: TaskState) -> Video:
    assert state.media.video
    return state.media.video


def _unseen(item: Item, media: Media) -> str | None:
    return "no video" if media.video is None else "the item has only voice samples" if item.clips_only else None
