"""The wording of the built-in templates and small talk, a file for each language."""

import tomllib
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from otoscope.authoring.synth.script import ScriptLine


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Scene(_Table):
    """A kind of fact that gives each of several things a number."""

    things: tuple[str, ...]
    fact: str
    question: str


class Duty(_Table):
    """A kind of fact that gives each topic a person."""

    fact: str
    question: str


class Tone(_Table):
    """Remarks whose words fit each of several tones."""

    question: str
    openings: tuple[str, ...]
    remarks: tuple[str, ...]
    instructions: dict[str, str]
    """For the speech endpoint, by the option that names the tone."""


class Phrasebook(_Table):
    tens: tuple[str, ...]
    """From twenty, as they stand before a unit."""
    units: tuple[str, ...]
    """From two."""
    scenes: tuple[Scene, ...]
    duties: tuple[Duty, ...]
    names: tuple[tuple[str, str], ...]
    """Two that a speaker might mix up, and a listener can tell apart."""
    places: tuple[str, ...]
    place_questions: tuple[str, str, str, str]
    """About each stop in turn."""
    operations: dict[str, str]
    result_question: str
    aliases: dict[str, tuple[str, ...]]
    """Other right ways to write a name."""
    tones: dict[str, Tone]
    forms: dict[str, tuple[tuple[ScriptLine, ...], ...]]
    """The dialogues of each variant."""
    topics: tuple[str, ...]
    small_talk: tuple[tuple[str, ...], ...]
    """For each turn of an exchange about a topic, its wordings."""

    def spell(self, number: int) -> str:
        """It must be below 100, with no digit 0 or 1."""
        return (self.tens[number // 10 - 2] if number > 9 else "") + self.units[number % 10 - 2]


@cache
def phrasebook(language: str) -> Phrasebook:
    path = Path(__file__).with_name("templates") / f"{language}.toml"
    return Phrasebook.model_validate(tomllib.loads(path.read_text("utf-8")))
