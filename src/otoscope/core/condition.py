"""A condition's name, parsed: what it shows the model, and how that is changed first."""

from dataclasses import dataclass
from enum import Enum, Flag, auto


class Shown(Flag):
    """What stands for the recording in a request."""

    NOTHING = 0
    SOUND = auto()
    PICTURE = auto()
    REFERENCE = auto()
    """The reference transcript."""
    RECOGNISED = auto()
    """A recogniser's transcript."""
    UNKNOWN = auto()
    """Replies that were obtained elsewhere may name any condition."""


class Effect(Enum):
    """What a modifier does to the recording."""

    KEEPS = auto()
    HIDES = auto()
    """It takes away what the answer may rest on."""
    DEGRADES = auto()
    """It makes the sound harder to hear."""
    ALTERS = auto()


@dataclass(frozen=True, slots=True)
class Modification:
    """One `@name:argument`."""

    name: str
    argument: str | None
    effect: Effect

    def __str__(self) -> str:
        return f"@{self.name}" if self.argument is None else f"@{self.name}:{self.argument}"


@dataclass(frozen=True, slots=True)
class Condition:
    """`conditions.catalogue.parse_condition` makes these, and nothing else reads a name's parts."""

    name: str
    view: str
    """The name without its modifiers, such as `audio` or `oracle@plain`."""
    shows: Shown
    modifications: tuple[Modification, ...] = ()

    @property
    def hears(self) -> bool:
        """Whether the model under test is given the sound."""
        return Shown.SOUND in self.shows

    @property
    def sees(self) -> bool:
        return Shown.PICTURE in self.shows

    @property
    def recognises(self) -> bool:
        """Whether the run's recogniser may be given the sound."""
        return Shown.RECOGNISED in self.shows

    @property
    def blind(self) -> bool:
        return self.shows is Shown.NOTHING

    @property
    def speechless(self) -> bool:
        """Whether it is known to show neither the sound nor a transcript."""
        return self.shows in (Shown.NOTHING, Shown.PICTURE)

    @property
    def parent(self) -> str | None:
        """The name of the condition that this one differs from by its last part alone."""
        return self.name.rpartition("@")[0] or None

    @property
    def last_modification(self) -> Modification | None:
        """The one by which it differs from `parent`; `None` where that part of the name belongs to the view."""
        return next((each for each in self.modifications[-1:] if self.name.endswith(str(each))), None)

    def has(self, effect: Effect) -> bool:
        return any(each.effect is effect for each in self.modifications)

    def without(self, effect: Effect) -> str:
        """The name of the same condition without the modifiers that have `effect`."""
        dropped = {str(each) for each in self.modifications if each.effect is effect}
        return "@".join(word for word in self.name.split("@") if f"@{word}" not in dropped)
