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

    @property
    def language(self) -> str | None:
        return self.locale and re.split("[-_]", self.locale)[0].lower()


class Synthesiser(Model):
    accepts = Capabilities(frozenset({"text"}))
    revision_known = True
    """Its speech is material for a suite, and no figure describes it, so a line is paid for only once."""
    english_voices: tuple[str, ...] = ()
    chinese_voices: tuple[str, ...] = ()
    """Those that speak the built-in templates where the user names none."""

    def voice(self, name: str) -> Voice:
        """Checks what it can without loading or sending anything, and raises `InputError`."""
        return Voice(name)

    def revision(self, voice: str) -> str:
        """Differs between voices, and changes whenever this one may sound different."""
        return voice

    @abstractmethod
    async def speak(self, voice: str, text: str) -> Samples:
        """One attempt, which raises rather than return silence."""

    async def reply(self, request: Request) -> Reply:
        assert request.voice
        samples = await self.speak(request.voice.name, request.text)
        return Reply(audio=samples.astype(np.float32).tobytes())
