"""What an item expects of a reply. Each kind is read in `suites/targets.py` and scored in `scoring/scorers/`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from string import ascii_uppercase

from otoscope.core.request import ToolCall

LETTERS = ascii_uppercase
"""The labels of a choice's options, in order."""


@dataclass(frozen=True, slots=True)
class Decoy:
    """A tempting wrong short answer, such as a number that the speaker took back."""

    text: str
    kind: str = "decoy"


@dataclass(frozen=True)
class Target:
    answer: str
    """The right answer as results and reports show it."""

    @property
    def accepted(self) -> tuple[str, ...]:
        """Every wording of the right answer."""
        return (self.answer,)

    @property
    def chance(self) -> float | None:
        """What guessing at random scores, where that is known."""
        return None


@dataclass(frozen=True, kw_only=True)
class TextTarget(Target):
    """An answer of a few words, whether the model picks it or says it freely."""

    aliases: tuple[str, ...] = ()
    decoys: tuple[Decoy, ...] = ()

    @property
    def accepted(self) -> tuple[str, ...]:
        return (self.answer, *self.aliases)


@dataclass(frozen=True)
class ShortAnswer(TextTarget):
    """The model says the answer in its own words."""


@dataclass(frozen=True)
class Choice(TextTarget):
    """The model picks one option. `answer` is that option's text, and options carry no letter prefixes."""

    options: tuple[str, ...]
    option_kinds: tuple[str, ...] = ()

    @property
    def right_options(self) -> frozenset[int]:
        """The position of every option that is an accepted answer."""
        return frozenset(at for at, option in enumerate(self.options) if option in self.accepted)

    @property
    def chance(self) -> float:
        return len(self.right_options) / len(self.options)

    def rotated(self, steps: int) -> "Choice":
        """With each option moved `steps` places towards the front, and round to the back."""
        return replace(self, options=rotate(self.options, steps), option_kinds=rotate(self.option_kinds, steps))


@dataclass(frozen=True)
class Form(Target):
    """The model fills in named fields. `answer` is their expected values, as a JSON object."""

    schema: str | None = None
    """A JSON Schema of the object, as JSON."""


@dataclass(frozen=True)
class Calls(Target):
    """The model calls the item's tools, in any order. With no `calls`, it is right to make none."""

    calls: tuple[ToolCall, ...]


@dataclass(frozen=True)
class Rubric(Target):
    """The model replies freely, and must meet every criterion."""

    criteria: tuple[str, ...]

    @classmethod
    def of(cls, *criteria: str) -> "Rubric":
        return cls("; ".join(criteria), criteria)


@dataclass(frozen=True)
class Transcription(Target):
    """The model writes down what is said. The reference is the item's `transcript`."""

    answer: str = ""


@dataclass(frozen=True, kw_only=True)
class Withheld(Target):
    """The suite does not have the answer, so `answer` is empty. The item is asked as any other, and never scored."""

    leaderboard: str | None = None
    """The benchmark whose rules give the form of a submission."""


@dataclass(frozen=True)
class WithheldChoice(Withheld, Choice):
    pass


@dataclass(frozen=True)
class WithheldShortAnswer(Withheld, ShortAnswer):
    pass


def withheld_target(options: tuple[str, ...], leaderboard: str | None) -> Withheld:
    if options:
        return WithheldChoice("", options, leaderboard=leaderboard)
    return WithheldShortAnswer("", leaderboard=leaderboard)


def withholds_answers(targets: Iterable[Target]) -> bool:
    return {isinstance(target, Withheld) for target in targets} == {True}


def wants_transcripts(targets: Iterable[Target]) -> bool:
    return {isinstance(target, Transcription) for target in targets} == {True}


def text_target(
    answer: str,
    options: tuple[str, ...] = (),
    option_kinds: tuple[str, ...] = (),
    *,
    aliases: tuple[str, ...] = (),
    decoys: tuple[Decoy, ...] = (),
) -> TextTarget:
    """A choice where there are options, and otherwise a short answer."""
    if options:
        return Choice(answer, options, option_kinds, aliases=aliases, decoys=decoys)
    return ShortAnswer(answer, aliases=aliases, decoys=decoys)


def rotate(texts: tuple[str, ...], steps: int) -> tuple[str, ...]:
    return texts[steps:] + texts[:steps]
