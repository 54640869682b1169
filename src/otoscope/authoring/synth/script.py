"""Written dialogues with their questions, as a TOML file holds them."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from otoscope.core.errors import BadFile, Problem
from otoscope.core.target import Decoy
from otoscope.suites.text import read_text

_NAME = r"^[\w-]{1,100}$"
Words = Annotated[str, Field(pattern=r"\w")]
_NOT_VOICED = ("fields", "schema", "calls", "tools", "rubric", "history")
"""Fields of a suite's row that a script cannot have."""


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _has_no_other_kind_of_item(cls, table: Any) -> Any:
        if isinstance(table, dict) and (stated := [name for name in _NOT_VOICED if name in table]):
            raise ValueError(
                f"has {' and '.join(f'`{name}`' for name in stated)}, but build synth writes only questions with an "
                "`answer` about one recording; build the suite with those, and add other rows to a copy of it"
            )
        return table


class ScriptLine(NamedTuple):
    voice: str
    text: Words
    overlap: Annotated[float, Field(ge=0, lt=1)] = 0
    """The share of the line before that is still to come when this one begins."""
    instructions: Annotated[Words, Field(max_length=4096)] | None = None
    """How to say it, for a speech endpoint that follows instructions."""


class SmallTalk(_Table):
    """Small talk around a script's lines."""

    seconds: float = Field(default=300, gt=0, le=3600)
    """The least that the recording lasts."""
    at: float = Field(default=0.5, ge=0, le=1)
    """The share of the small talk that comes first."""


class BackgroundNoise(_Table):
    kind: Literal["pink", "babble"]
    snr: float = Field(allow_inf_nan=False)
    """Decibels by which the speech is louder."""


class ScriptQuestion(_Table):
    """The fields of a suite's row, except that `evidence` quotes lines, whose times are not yet known."""

    question: Words
    answer: Words
    aliases: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    option_kinds: tuple[str, ...] = ()
    decoys: tuple[Decoy, ...] = ()
    evidence: tuple[Words, ...] = Field(min_length=1)
    text_sufficient: bool | None = None
    """Where it is not stated, it is false for a question about tone of voice."""
    tags: dict[str, str] = {}

    @model_validator(mode="after")
    def _labels_agree(self) -> Self:
        if self.options and self.answer not in self.options:
            raise ValueError(f"the answer {self.answer!r} is not among the options")
        if len(self.options) == 1 or len(self.options) > 26 or len(set(self.options)) < len(self.options):
            raise ValueError("options must be 2 to 26 different texts")
        marked = [kind == "correct" for kind in self.option_kinds]
        if marked and marked != [option == self.answer for option in self.options]:
            raise ValueError("option_kinds needs one kind for each option, and `correct` only for the answer")
        if any(decoy.text.casefold() in self.accepted for decoy in self.decoys):
            raise ValueError("a decoy is also an accepted answer")
        return self

    @property
    def accepted(self) -> set[str]:
        return {text.casefold() for text in (self.answer, *self.aliases)}


class Script(_Table):
    """One recording."""

    name: str = Field(pattern=_NAME)
    """The stem of its files and of its items' ids."""
    lines: tuple[ScriptLine, ...] = Field(min_length=1)
    questions: tuple[ScriptQuestion, ...] = ()
    noise: BackgroundNoise | None = None
    buried: SmallTalk | None = None
    pair: str | None = Field(default=None, pattern=_NAME)
    """Shared with the one other script that differs from it in one fact, or in the tone of a line."""

    @property
    def speakers(self) -> list[str]:
        """In the order in which they first speak."""
        return list(dict.fromkeys(line.voice for line in self.lines))

    def supporting_lines(self, question: ScriptQuestion) -> list[int]:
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

    @model_validator(mode="after")
    def _overlaps_are_of_two_voices(self) -> Self:
        for at, line in enumerate(self.lines):
            if line.overlap and (at == 0 or self.lines[at - 1].voice == line.voice):
                raise ValueError(f"line {at + 1} has no other voice's line before it to overlap; remove its number")
        return self


class ScriptBook(_Table):
    """The scripts of one suite."""

    format: Literal[1] = 1
    scripts: tuple[Script, ...] = Field(min_length=1)
    voices: dict[str, str] = {}
    """The synthesiser's voice for each name that lines use. Any other name is a voice's own."""
    tags: dict[str, str] = {}
    """Given to every item."""

    @property
    def takes(self) -> list[list[Script]]:
        """The scripts that are voiced together: each pair, and each of the others alone."""
        groups: dict[tuple[bool, str], list[Script]] = {}
        for script in self.scripts:
            groups.setdefault((bool(script.pair), script.pair or script.name), []).append(script)
        return list(groups.values())

    @model_validator(mode="after")
    def _scripts_agree(self) -> Self:
        # Some file systems take no notice of case.
        name, count = Counter(script.name.casefold() for script in self.scripts).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} scripts are named {name!r}; rename one")
        for take in self.takes:
            if take[0].pair and (fault := _pair_fault(take)):
                raise ValueError(f"the pair {take[0].pair!r} {fault}")
        return self


def _pair_fault(scripts: list[Script]) -> str | None:
    if len(scripts) != 2:
        return f"needs two scripts and has {len(scripts)}"

    def staging(script: Script) -> object:
        return [(line.voice, line.overlap) for line in script.lines], script.noise, script.buried

    first, second = scripts
    if staging(first) != staging(second):
        return (
            "may differ only in words and instructions; give both scripts the same voices, overlaps, noise and buried"
        )
    if first.lines == second.lines:
        return "has the same lines twice; change the fact in one script"
    if len({tuple((each.question, each.options) for each in script.questions) for script in scripts}) > 1:
        return "needs the same questions and options, in the same order, in both scripts"
    same_words = [line.text for line in first.lines] == [line.text for line in second.lines]
    for one, other in zip(first.questions, second.questions, strict=True):
        if one.accepted & other.accepted:
            return f"accepts the same answer to {one.question!r} twice; ask only about the fact that differs"
        if same_words and {one.text_sufficient, other.text_sufficient} != {False}:
            return (
                "has the same words twice, which cannot give both answers; give its questions text_sufficient = false"
            )
    return None


def read_scripts(path: Path) -> ScriptBook:
    try:
        tables = tomllib.loads(read_text(path))
        return ScriptBook.model_validate(tables)
    except tomllib.TOMLDecodeError as error:
        raise BadFile([Problem(str(path), f"is not valid TOML ({error}); fix that place")]) from None
    except ValidationError as error:
        # A list whose entries are all faulty is also reported as too short.
        faults = [fault for fault in error.errors() if fault["type"] != "too_short" or not fault["input"]]
        raise BadFile([Problem(_place(path, tables, fault["loc"]), _message(fault)) for fault in faults]) from None


def _place(path: Path, tables: dict[str, Any], keys: tuple[int | str, ...]) -> str:
    """Such as `calls.toml, script 2 (booking), question 1, answer`."""
    steps = [str(path)]
    for key in keys:
        steps += [key] if isinstance(key, str) else [f"{steps.pop().removesuffix('s')} {key + 1}"]
    if len(keys) > 1 and keys[0] == "scripts" and isinstance(script := tables["scripts"][keys[1]], dict):
        steps[1] += f" ({script.get('name', 'unnamed')})"
    return re.sub(r"(line \d+) (\d+)$", r"\1, entry \2", ", ".join(steps))


def _message(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "string_pattern_mismatch":
        named = fault["ctx"]["pattern"] == _NAME
        return "may hold only letters, digits, - and _; rename it" if named else "holds no word; write some"
    known = dict.fromkeys(("extra_forbidden", "unexpected_keyword_argument"), "is not a field; fix or remove it")
    known |= dict.fromkeys(("missing", "missing_argument"), "is missing; add it")
    return known.get(fault["type"], str(fault["msg"]).removeprefix("Value error, "))
