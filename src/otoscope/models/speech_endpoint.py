"""Speech from `audio/speech`, at OpenAI or any server that speaks its protocol."""

import asyncio
import tempfile
from contextvars import ContextVar
from pathlib import Path

import aiohttp

from otoscope.core.errors import TransientFailure
from otoscope.media.container import Undecodable
from otoscope.media.decode import decode
from otoscope.media.wav import Samples, read_samples
from otoscope.models.base import Identity, ModelOptions
from otoscope.models.http import Endpoint, Response
from otoscope.models.http_errors import failure
from otoscope.models.openai import OPENAI
from otoscope.models.speech import Synthesiser
from otoscope.storage.cache import Cache
from otoscope.storage.files import to_json

_LARGEST_SOUND = 64 * 2**20
_sound: ContextVar[bytearray] = ContextVar("sound")


class SpeechEndpoint(Synthesiser):
    english_voices = chinese_voices = ("alloy", "onyx", "nova")

    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__(options.cache)
        self.name = name
        headers = {OPENAI.key_header: OPENAI.key_prefix + OPENAI.key} if OPENAI.key else {}
        self.endpoint = _SoundEndpoint(OPENAI.base_url(options), OPENAI.key, headers, options.timeout)

    def identity(self) -> Identity:
        return {"model": f"openai:{self.name}", "endpoint": self.endpoint.address}

    async def speak(self, voice: str, text: str) -> Samples:
        body = {"model": self.name, "input": text, "voice": voice, "response_format": "wav"}
        response, content = await self.endpoint.post_for_sound("audio/speech", to_json(body))
        if response.status != 200:
            raise failure(response, OPENAI.key_variable)
        return await asyncio.to_thread(_samples, content)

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


class _SoundEndpoint(Endpoint):
    """A `Response` holds text, so the bytes of a success are taken before `send` would decode them."""

    async def post_for_sound(self, path: str, body: bytes) -> tuple[Response, bytes]:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                headers=self._headers,
                timeout=aiohttp.ClientTimeout(total=self._timeout, sock_connect=min(self._timeout, 15)),
                connector=aiohttp.TCPConnector(limit=0),
                proxy=self._proxy(),
                raise_for_status=_take_sound,
            )
        _sound.set(content := bytearray())
        return await self.send("POST", self.url(path), body, {"Content-Type": "application/json"}), bytes(content)


async def _take_sound(answer: aiohttp.ClientResponse) -> None:
    if answer.status != 200:
        return
    content = _sound.get()
    async for chunk in answer.content.iter_any():
        content += chunk
        if len(content) > _LARGEST_SOUND:
            answer.close()
            raise TransientFailure("the server sent over 64 MB of sound for one line")
