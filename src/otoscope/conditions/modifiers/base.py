"""What a modifier is: a change to what the condition would show."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import replace

from otoscope.conditions.state import TaskOutput, TaskState
from otoscope.core.audio import Recording
from otoscope.core.condition import Condition, Effect
from otoscope.core.errors import InputError, RunStopped
from otoscope.core.item import Item
from otoscope.media.derive import Change, derive
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of

Proceed = Callable[[TaskState], Awaitable[TaskOutput]]

VERSION = 1
"""Of what modifiers do to media. It is in their cache keys and in the signature."""


class Modifier(ABC):
    effect = Effect.ALTERS
    changes_sound = True
    changes_picture = False
    cites = False
    """Whether it needs the model's own citation, and so makes the run ask for evidence."""

    def __init__(self, name: str, argument: str | None, condition: Condition) -> None:
        self.name, self.condition = name, condition
        self.read_argument(argument)

    def read_argument(self, argument: str | None) -> None:
        if argument is not None:
            raise InputError(f"@{self.name} takes nothing after a colon")

    def obstacle(self, item: Item) -> str | None:
        """Why the item is skipped, if it is."""
        return None

    @abstractmethod
    async def answer(self, state: TaskState, proceed: Proceed) -> TaskOutput:
        """`proceed` with the rest of the condition, on a changed copy of the state."""


def seed_for(state: TaskState, *purpose: object) -> int:
    """The same for the same run seed and purpose, in whatever order the work is done."""
    return int(digest_of([state.setup.seed, purpose])[:15], 16)


async def change_sound(
    state: TaskState, recipe: object, change: Change, *, voices: bool, earlier: bool = False
) -> TaskState:
    """`voices` and `earlier`: the voice samples, and a dialogue's earlier turns, change with the recording."""
    if (recording := state.media.recording) is None:
        return state
    samples, turns = state.voices, state.media.earlier

    async def derived(original: Recording) -> Recording:
        return await asyncio.to_thread(derive, original, [VERSION, recipe], change, Cache.default())

    try:
        changed = await derived(recording)
        if voices and samples:
            samples = (await derived(Recording(samples))).audio
        if earlier:
            turns = tuple([(await derived(Recording(turn))).audio for turn in turns])
    except OSError as error:
        raise RunStopped(Cache.default().write_failure(error)) from None
    if not voices and state.item.clips:
        samples = samples or recording.audio
    media = replace(state.media, recording=changed, earlier=turns)
    return replace(state, media=media, voices=samples, changed_sound=changed.audio.path.stem)
