"""Conditions by name: a view of the item, and the modifiers that follow it."""

from dataclasses import dataclass, replace
from functools import cache, partial

from otoscope.conditions.modifiers import masks, perturbations
from otoscope.conditions.modifiers.base import Modifier, Proceed
from otoscope.conditions.state import Setup, TaskOutput, TaskState
from otoscope.conditions.views import asr, audio, blind, oracle, video
from otoscope.conditions.views.base import View
from otoscope.core.condition import Condition, Modification, Shown
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.video import Media

_VIEWS: dict[str, type[View]] = {
    "audio": audio.Sound,
    "oracle": oracle.Oracle,
    "oracle@plain": oracle.PlainOracle,
    "asr": asr.Recognised,
    "asr@channels": asr.RecognisedChannels,
    "blind": blind.Blind,
    "video": video.Picture,
    "av": video.PictureAndSound,
    "video+asr": video.PictureAndRecognised,
}
_MODIFIERS: dict[str, type[Modifier]] = {
    "only-evidence": masks.OnlyEvidence,
    "no-evidence": masks.NoEvidence,
    "no-cited": masks.NoCited,
    "random-mask": masks.RandomMask,
    "noise": perturbations.Noise,
    "babble": perturbations.Babble,
    "phone": perturbations.Phone,
    "burst": perturbations.Burst,
    "reverb": perturbations.Reverb,
    "speed": perturbations.Speed,
    "afresh": perturbations.Afresh,
    "rotate": perturbations.Rotate,
}


@dataclass(frozen=True)
class Procedure:
    """How to put an item to the models under a condition."""

    condition: Condition
    view: View
    modifiers: tuple[Modifier, ...] = ()

    @property
    def name(self) -> str:
        return self.condition.name

    @property
    def cites(self) -> bool:
        return any(modifier.cites for modifier in self.modifiers)

    @property
    def companions(self) -> tuple[str, ...]:
        """The conditions without which it means nothing."""
        stem = self.condition.parent
        return (stem, f"{stem}@random-mask") if stem and self.name == f"{stem}@no-cited" else ()

    @property
    def sets_aside_given(self) -> bool:
        """Whether it recognises changed sound where its unmodified form would use an item's `asr_transcript`."""
        changes = [modifier.name for modifier in self.modifiers if modifier.changes_sound]
        return self.condition.recognises and not self.view.splits_channels and changes[:1] not in ([], ["afresh"])

    def needs_recording(self, item: Item) -> bool:
        return self.view.needs_recording(self._as_shown(item))

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        """Why the item is skipped, if it is."""
        if item.condition not in (None, self.name):
            return f"the row is limited to {item.condition}"
        reasons = [self.view.obstacle(self._as_shown(item), media, setup), *(m.obstacle(item) for m in self.modifiers)]
        return next(filter(None, reasons), None)

    async def answer(self, state: TaskState) -> TaskOutput:
        proceed: Proceed = self._view
        for modifier in reversed(self.modifiers):
            proceed = partial(modifier.answer, proceed=proceed)
        return await proceed(replace(state, item=self._as_shown(state.item)))

    async def _view(self, state: TaskState) -> TaskOutput:
        return replace(await self.view.answer(state), changed_sound=state.changed_sound)

    def _as_shown(self, item: Item) -> Item:
        """A transcript that was made of the unchanged mix says nothing of other sound."""
        changed = self.view.splits_channels or any(modifier.changes_sound for modifier in self.modifiers)
        if not changed or not (item.asr_transcript or item.history):
            return item
        return replace(item, asr_transcript=None, history=tuple(replace(t, recognised=None) for t in item.history))


@cache
def parse_condition(name: str) -> Condition:
    """It takes any name, since replies that were obtained elsewhere may be under conditions of their own."""
    view, *words = name.split("@")
    for word in words:
        if f"{view}@{word}" in _VIEWS:
            view, words = f"{view}@{word}", [other for other in words if other != word]
    shows = _VIEWS[view].shows if view in _VIEWS else Shown.UNKNOWN
    return Condition(name, view, shows, tuple(map(_modification, words)))


def _modification(word: str) -> Modification:
    name, colon, argument = word.partition(":")
    return Modification(name, argument if colon else None, _MODIFIERS.get(name, Modifier).effect)


def find_procedure(name: str) -> Procedure:
    """Raises `InputError` for a condition that cannot be run."""
    condition = parse_condition("".join(name.lower().split()))
    if condition.view not in _VIEWS:
        raise InputError(f"there is no condition '{condition.view}'; choose among {', '.join(_VIEWS)}")
    modifiers = tuple(_modifier(each, condition) for each in condition.modifications)
    if any(each.cites for each in modifiers[:-1]) or sum(each.name == "rotate" for each in modifiers) > 1:
        raise InputError(f"in {condition.name}, @no-cited and @random-mask must come last, and @rotate only once")
    return Procedure(condition, _VIEWS[condition.view](), modifiers)


def _modifier(asked: Modification, condition: Condition) -> Modifier:
    if asked.name not in _MODIFIERS:
        raise InputError(f"{condition.name} has no modifier '@{asked.name}'; choose among {', '.join(_MODIFIERS)}")
    modifier = _MODIFIERS[asked.name](asked.name, asked.argument, condition)
    acts = condition.hears or condition.recognises or (modifier.changes_picture and condition.sees)
    if modifier.changes_sound and not acts:
        raise InputError(
            f"in {condition.name}, @{asked.name} changes media that are not shown; put it after audio, asr or av"
        )
    return modifier
