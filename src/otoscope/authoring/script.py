"""Written dialogues with their questions, as a TOML file holds them."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from otoscope.core.errors import BadFile, Problem
from otoscope.core.item import Decoy


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Line(NamedTuple):
    voice: str
    text: str


class Noise(_Table):
    kind: Literal["pink", "babble"]
    snr: float = Field(allow_inf_nan=False)
    """Decibels by which the speech is louder."""


class Question(_Table):
    """The fields of a suite's row, except that `evidence` quotes lines, whose times are not yet known."""

    question: str
    answer: str
    aliases: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    option_kinds: tuple[str, ...] = ()
    decoys: tuple[Decoy, ...] = ()
    evidence: tuple[str, ...] = Field(min_length=1)
    tags: dict[str, str] = {}

    @model_validator(mode="after")
    def _labels_agree(self) -> Self:
        if self.options and self.answer not in self.options:
            raise ValueError(f"the answer {self.answer!r} is not among the options")
        marked = [kind == "correct" for kind in self.option_kinds]
        if marked and marked != [option == self.answer for option in self.options]:
            raise ValueError("option_kinds needs one kind for each option, and `correct` only for the answer")
        if any(decoy.text in (self.answer, *self.aliases) for decoy in self.decoys):
            raise ValueError("a decoy is also an accepted answer")
        return self


class Script(_Table):
    """One recording."""

    name: str = Field(pattern=r"^[\w-]+$")
    """The stem of its files and of its items' ids."""
    lines: tuple[Line, ...] = Field(min_length=1)
    questions: tuple[Question, ...] = ()
    noise: Noise | None = None

    def supporting_lines(self, question: Question) -> list[int]:
        """The positions of the lines that `question` quotes, in order."""
        return sorted({self._line_with(quote) for quote in question.evidence})

    def _line_with(self, quote: str) -> int:
        found = [at for at, line in enumerate(self.lines) if quote in line.text]
        if len(found) != 1:
            raise ValueError(f"the evidence {quote!r} is in {len(found)} lines; quote exactly one")
        return found[0]

    @model_validator(mode="after")
    def _quotes_resolve(self) -> Self:
        for question in self.questions:
            self.supporting_lines(question)
        return self


class ScriptBook(_Table):
    """The scripts of one suite."""

    scripts: tuple[Script, ...] = Field(min_length=1)
    tags: dict[str, str] = {}
    """Given to every item."""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        name, count = Counter(script.name for script in self.scripts).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} scripts are named {name!r}")
        return self


def read_scripts(path: Path) -> ScriptBook:
    try:
        return ScriptBook.model_validate(tomllib.loads(path.read_text("utf-8")))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise BadFile([Problem(str(path), str(error))]) from None
    except ValidationError as error:
        faults = [(".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()]
        raise BadFile([Problem(f"{path} {key}".strip(), message) for key, message in faults]) from None
