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


class Phrasebook(_Table):
    tens: tuple[str, ...]
    """From twenty, as they stand before a unit."""
    units: tuple[str, ...]
    """From two."""
    scenes: tuple[Scene, ...]
    forms: dict[str, tuple[tuple[ScriptLine, ...], ...]]
    """The dialogues of each variant."""
    topics: tuple[str, ...]
    small_talk: tuple[tuple[str, ...], ...]
    """For each turn of an exchange about a topic, its wordings."""

    def spell(self, number: int) -> str:
        return self.tens[number // 10 - 2] + self.units[number % 10 - 2]


@cache
def phrasebook(language: str) -> Phrasebook:
    path = Path(__file__).with_name("templates") / f"{language}.toml"
    return Phrasebook.model_validate(tomllib.loads(path.read_text("utf-8")))
