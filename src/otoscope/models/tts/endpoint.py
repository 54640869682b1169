"""Speech from `audio/speech`, at OpenAI or any server that speaks its protocol."""

import asyncio
import tempfile
from pathlib import Path

from otoscope.core.errors import TransientFailure
from otoscope.media.container import Undecodable
from otoscope.media.decode import decode
from otoscope.media.wav import Samples, read_samples
from otoscope.models.base import Identity, ModelOptions
from otoscope.models.http.errors import failure
from otoscope.models.http.json_body import JsonBody
from otoscope.models.openai.hosted import OPENAI
from otoscope.models.tts.base import Synthesiser
from otoscope.storage.cache import Cache


class SpeechEndpoint(Synthesiser):
    english_voices = chinese_voices = ("alloy", "onyx", "nova")

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = name
        self.endpoint = OPENAI.endpoint(options)

    def identity(self) -> Identity:
        return {"model": f"openai:{self.name}", "endpoint": self.endpoint.address}

    async def speak(self, voice: str, text: str) -> Samples:
        body = {"model": self.name, "input": text, "voice": voice, "response_format": "wav"}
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
            raise TransientFailure(f"the server's sound {str(error).partition(';')[0]}") from None
        if recording.warnings:
            raise TransientFailure(f"the server's sound {recording.warnings[0]}")
        return read_samples(recording.audio)
