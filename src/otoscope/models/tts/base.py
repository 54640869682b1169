"""What a speech synthesiser implements. It is a model, so it is retried and cached like any other."""

import re
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from otoscope.core.request import Capabilities, Reply, Request
from otoscope.media.wav import Samples
from otoscope.models.base import Model


@dataclass(frozen=True, slots=True)
class Voice:
    name: str
    locale: str | None = None
    """Such as `en-GB`, where it is known."""
    likely_language: str | None = None
    """What its name suggests. A `locale` overrules it."""

    @property
    def language(self) -> str | None:
        return re.split("[-_]", self.locale)[0].lower() if self.locale else self.likely_language


class Synthesiser(Model):
    accepts = Capabilities(frozenset({"text"}))
    revision_known = True
    """Its speech is material for a suite, and no figure describes it, so a line is paid for only once."""
    english_voices: tuple[str, ...] = ()
    chinese_voices: tuple[str, ...] = ()
    """Those that speak the built-in templates where the user names none."""
    multilingual = False
    """Whether it is known that each of its voices speaks both English and Chinese."""
    follows_instructions: bool | None = False
    """Whether it speaks a line in the tone that `Request.system` asks for. `None` where only the user can know."""

    def voice(self, name: str) -> Voice:
        """Checks what it can without loading or sending anything, and raises `InputError`."""
        return Voice(name)

    def revision(self, voice: str) -> str:
        """Differs between voices, and changes whenever this one may sound different."""
        return voice

    @abstractmethod
    async def speak(self, voice: str, text: str, instructions: str | None) -> Samples:
        """One attempt, which raises rather than return silence."""

    async def reply(self, request: Request) -> Reply:
        assert request.voice
        samples = await self.speak(request.voice.name, request.text, request.system)
        return Reply(audio=samples.astype(np.float32).tobytes())
