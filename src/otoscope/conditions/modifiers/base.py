"""What follows `@` in a condition's name: a change to what the condition would show."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import replace

from otoscope.conditions.state import Sitting
from otoscope.conditions.views.base import View
from otoscope.core.audio import Audio, Recording
from otoscope.core.errors import InputError, RunStopped
from otoscope.core.item import Item
from otoscope.core.request import Reply
from otoscope.media.derive import derive
from otoscope.media.wav import Samples
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of

Proceed = Callable[[Sitting], Awaitable[Reply]]

VERSION = 1
"""Of what modifiers do to media. It is in their cache keys and in the signature."""


class Modifier(ABC):
    changes_sound = True
    changes_picture = False
    cites = False
    """Whether it needs the model's own citation, and so makes the run ask for evidence."""

    def __init__(self, name: str, argument: str | None, view: View) -> None:
        self.name, self.view = name, view
        self.read_argument(argument)

    def read_argument(self, argument: str | None) -> None:
        if argument is not None:
            raise InputError(f"@{self.name} takes nothing after a colon")

    def obstacle(self, item: Item) -> str | None:
        """Why the item is skipped, if it is."""
        return None

    @abstractmethod
    async def answer(self, sitting: Sitting, proceed: Proceed) -> Reply:
        """Change the sitting, and `proceed` with the rest of the condition."""


def seed_for(sitting: Sitting, *purpose: object) -> int:
    """The same for the same run seed and purpose, in whatever order the work is done."""
    return int(digest_of([sitting.setup.seed, purpose])[:15], 16)


async def change_sound(sitting: Sitting, recipe: object, change: Callable[[Audio], Samples], *, voices: bool) -> None:
    """`voices`: the voice samples change with the recording."""
    if (recording := sitting.media.recording) is None:
        return
    recipe = [VERSION, recipe]
    try:
        changed = await asyncio.to_thread(derive, recording, recipe, change, Cache.default())
        if voices and sitting.voices:
            sitting.voices = (
                await asyncio.to_thread(derive, Recording(sitting.voices), recipe, change, Cache.default())
            ).audio
    except OSError as error:
        raise RunStopped(f"the cache cannot be written ({error.strerror}); free some space") from None
    if not voices and sitting.item.clips:
        sitting.voices = sitting.voices or recording.audio
    sitting.media = replace(sitting.media, recording=changed)
