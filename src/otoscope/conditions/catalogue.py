"""Conditions by name: a view of the item, and the modifiers that follow it."""

from dataclasses import dataclass, replace
from functools import partial

from otoscope.conditions.modifiers import masks, perturbations
from otoscope.conditions.modifiers.base import Modifier, Proceed
from otoscope.conditions.state import Setup, Sitting
from otoscope.conditions.views import base as views
from otoscope.conditions.views.base import View
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.request import Reply
from otoscope.core.video import Media

_VIEWS: dict[str, type[View]] = {
    "audio": views.Sound,
    "oracle": views.Oracle,
    "oracle@plain": views.PlainOracle,
    "asr": views.Recognised,
    "asr@channels": views.RecognisedChannels,
    "blind": views.Blind,
    "video": views.Picture,
    "av": views.PictureAndSound,
    "video+asr": views.PictureAndRecognised,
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
class Condition:
    name: str
    view: View
    modifiers: tuple[Modifier, ...] = ()

    @property
    def cites(self) -> bool:
        return any(modifier.cites for modifier in self.modifiers)

    @property
    def companions(self) -> tuple[str, ...]:
        """The conditions without which it means nothing."""
        stem, _, last = self.name.rpartition("@")
        return (stem, f"{stem}@random-mask") if last == "no-cited" else ()

    @property
    def sets_aside_given(self) -> bool:
        """Whether it recognises changed sound where its unmodified form would use an item's `asr_transcript`."""
        changes = [modifier.name for modifier in self.modifiers if modifier.changes_sound]
        return self.view.recognises and not self.view.splits_channels and changes[:1] not in ([], ["afresh"])

    def needs_recording(self, item: Item) -> bool:
        return self.view.needs_recording(self._as_shown(item))

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        """Why the item is skipped, if it is."""
        if item.condition not in (None, self.name):
            return f"the row is limited to {item.condition}"
        reasons = [self.view.obstacle(self._as_shown(item), media, setup), *(m.obstacle(item) for m in self.modifiers)]
        return next(filter(None, reasons), None)

    async def answer(self, sitting: Sitting) -> Reply:
        sitting.item = self._as_shown(sitting.item)
        proceed: Proceed = self.view.answer
        for modifier in reversed(self.modifiers):
            proceed = partial(modifier.answer, proceed=proceed)
        return await proceed(sitting)

    def _as_shown(self, item: Item) -> Item:
        """A transcript that was made of the unchanged mix says nothing of other sound."""
        changed = self.view.splits_channels or any(modifier.changes_sound for modifier in self.modifiers)
        return replace(item, asr_transcript=None) if changed and item.asr_transcript else item


def find_condition(name: str) -> Condition:
    name = "".join(name.lower().split())
    base, *words = name.split("@")
    for word in words:
        if f"{base}@{word}" in _VIEWS:
            base, words = f"{base}@{word}", [other for other in words if other != word]
    if base not in _VIEWS:
        raise InputError(f"there is no condition '{base}'; choose among {', '.join(_VIEWS)}")
    view = _VIEWS[base](base)
    modifiers = tuple(_modifier(word, view, name) for word in words)
    if any(modifier.cites for modifier in modifiers[:-1]) or (words.count("rotate") > 1):
        raise InputError(f"in {name}, @no-cited and @random-mask must come last, and @rotate only once")
    return Condition(name, view, modifiers)


def _modifier(word: str, view: View, condition: str) -> Modifier:
    name, colon, argument = word.partition(":")
    if name not in _MODIFIERS:
        raise InputError(f"{condition} has no modifier '@{name}'; choose among {', '.join(_MODIFIERS)}")
    modifier = _MODIFIERS[name](name, argument if colon else None, view)
    acts = (modifier.changes_sound and (view.hears or view.recognises)) or (modifier.changes_picture and view.sees)
    if modifier.changes_sound and not acts:
        raise InputError(f"in {condition}, @{name} changes media that are not shown; put it after audio, asr or av")
    return modifier
