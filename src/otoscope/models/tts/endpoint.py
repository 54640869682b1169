"""Speech from `audio/speech`, at OpenAI or any server that speaks its protocol."""

import asyncio
import re
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from otoscope.core.errors import TransientFailure
from otoscope.media.container import Undecodable
from otoscope.media.decode import decode
from otoscope.media.wav import Samples, read_samples
from otoscope.models.base import Identity, ModelOptions
from otoscope.models.http.errors import failure
from otoscope.models.http.json_body import JsonBody
from otoscope.models.openai.hosted import OPENAI
from otoscope.models.tts.base import Synthesiser, Voice
from otoscope.storage.cache import Cache

_NAMED_BY_LOCALE = re.compile(r"(?!.*Multilingual)([a-z]{2})[-_][A-Z]{2}[-_].+")
"""As Piper, Azure and Google name their voices."""
_KOKORO = {"a": "en", "b": "en", "e": "es", "f": "fr", "h": "hi", "i": "it", "j": "ja", "p": "pt", "z": "zh"}
"""By the first letter of a name such as `af_bella`."""


class SpeechEndpoint(Synthesiser):
    english_voices = chinese_voices = ("alloy", "onyx", "nova")

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = name
        self.endpoint = OPENAI.endpoint(options)
        # Other servers answer to OpenAI's names for models and voices, and drop the fields that they do not know.
        at_openai = bool(re.fullmatch(r"(\w+\.)?api\.openai\.com", urlsplit(self.endpoint.address).hostname or ""))
        self.multilingual = at_openai
        if not re.search(r"(^|/)tts-1($|-)", name):
            self.follows_instructions = True if at_openai and re.match(r"gpt-.*tts", name) else None

    def identity(self) -> Identity:
        return {"model": f"openai:{self.name}", "endpoint": self.endpoint.address}

    def voice(self, name: str) -> Voice:
        if named := _NAMED_BY_LOCALE.fullmatch(name):
            return Voice(name, likely_language=named[1])
        return Voice(name, likely_language=_KOKORO.get(name[0]) if re.fullmatch(r"[a-z][fm]_[a-z]+", name) else None)

    async def speak(self, voice: str, text: str, instructions: str | None) -> Samples:
        body = {"model": self.name, "input": text, "voice": voice, "response_format": "wav"}
        body |= {"instructions": instructions} if instructions else {}
        response = await self.endpoint.post_json("audio/speech", JsonBody(body))
        if response.status != 200:
            raise failure(response, OPENAI.key_variable)
        return await asyncio.to_thread(_samples, response.content)

    async def close(self, *, complete: bool) -> None:
        await self.endpoint.close()


def _samples(content: bytes) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "speech")
        path.write_bytes(content)
        try:
            recording = decode(path, Cache(Path(folder)))
        except Undecodable as error:
            raise TransientFailure(f"the server's audio {str(error).partition(';')[0]}") from None
        if recording.warnings:
            raise TransientFailure(f"the server's audio {recording.warnings[0]}")
        return read_samples(recording.audio)
