"""What a speech synthesiser implements. It is a model, so that the one retry loop can call it."""

import re
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from otoscope.core.request import Capabilities, Reply, Request, Role
from otoscope.media.wav import Samples
from otoscope.models.base import Model
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, replacing

_FORMAT = 1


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
    english_voices: tuple[str, ...] = ()
    chinese_voices: tuple[str, ...] = ()
    """Those that speak the built-in templates where the user names none."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def voice(self, name: str) -> Voice:
        """Checks what it can without loading or sending anything, and raises `InputError`."""
        return Voice(name)

    def revision(self, voice: str) -> str:
        """Changes whenever the voice may sound different."""
        return voice

    @abstractmethod
    async def speak(self, voice: str, text: str) -> Samples:
        """One attempt, which raises rather than return silence."""

    @staticmethod
    def request(voice: str, text: str) -> Request:
        return Request(Role.READER, (voice, text))

    async def reply(self, request: Request) -> Reply:
        """A reply holds only text, so the sound goes to the cache, where `spoken` finds it."""
        voice, text = map(str, request.parts)
        samples = await self.speak(voice, text)
        with replacing(self._path(voice, text)) as file:
            np.save(file, samples)
        return Reply(text)

    def spoken(self, voice: str, text: str) -> Samples | None:
        try:
            samples: Samples = np.load(self._path(voice, text))
        except (OSError, ValueError, EOFError):
            return None
        return samples

    def _path(self, voice: str, text: str) -> Path:
        key = digest_of(["speech", _FORMAT, self.identity(), self.revision(voice), text])
        return self._cache.path(Shelf.REPLIES, key, ".npy")
