"""Chat completions. Servers that call themselves OpenAI-compatible differ, and each dialect is a subclass."""

import asyncio
import re
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from otoscope.core.audio import Audio
from otoscope.core.errors import TooLong
from otoscope.core.request import Finish, Part, Reply, Request
from otoscope.media.wav import wav_bytes
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.models.completion import read_completion
from otoscope.models.flac import FlacFiles
from otoscope.models.http import Response
from otoscope.models.http_errors import describe, error_codes, failure, too_large
from otoscope.models.json_body import Base64, JsonBody
from otoscope.models.service import Service

_BAD_FORMAT = re.compile("format|flac|decod", re.I)


class ChatModel(Model):
    service: ClassVar[Service]
    inline_limit: int | None = None
    """The bytes of a whole request, where the service documents a limit."""
    takes_flac = False
    data_prefix = ""
    """What precedes a file's base64."""

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = name
        self.endpoint = self.service.endpoint(options)
        self.inline_limit = options.inline_limit or self.inline_limit
        self._flac = FlacFiles()

    @abstractmethod
    def settings(self, request: Request) -> dict[str, Any]:
        """The token limit and the sampling, in this dialect's words."""

    def read(self, response: Response) -> Reply:
        """The reply in a response, or the error that it means."""
        if reply := read_completion(response):
            return reply
        if response.status == 400 and re.search("content_filter|content_policy", error_codes(response)):
            return Reply("", Finish.BLOCKED, warning=describe(response))
        raise failure(response, self.service.key_variable)

    def identity(self) -> Identity:
        identity: Identity = {
            "model": f"{self.service.scheme}:{self.name}",
            "endpoint": self.endpoint.address,
            "output": "text",
        }
        # These decide which recordings are heard in windows.
        limits = {"longest_clip": self.accepts.max_audio_seconds, "inline_limit": self.inline_limit}
        return identity | {name: limit for name, limit in limits.items() if limit}

    async def reply(self, request: Request) -> Reply:
        wav = self._body(request, {audio: await asyncio.to_thread(wav_bytes, audio) for audio in request.audio}, "wav")
        limit = self.inline_limit
        if limit is None or wav.size <= limit:
            return self._read(await self.endpoint.post_json("chat/completions", wav))
        if not (self.takes_flac and request.audio):
            raise too_large(wav.size, limit)
        flac = self._body(request, {audio: await self._flac.of(audio) for audio in request.audio}, "flac")
        if flac.size > limit:
            raise too_large(flac.size, limit)
        response = await self.endpoint.post_json("chat/completions", flac)
        if response.status in (400, 415, 422) and _BAD_FORMAT.search(describe(response)):
            # Windows of WAV still reach a server that turns out to take no FLAC.
            self.takes_flac = False
            raise TooLong(f"WAV is too large and FLAC was refused ({describe(response)})", excess=wav.size / limit)
        return replace(self._read(response), transport="flac")

    async def close(self, *, complete: bool) -> None:
        await self.endpoint.close()

    def _read(self, response: Response) -> Reply:
        return replace(self.read(response), latency=response.seconds)

    def _body(self, request: Request, files: Mapping[Audio, bytes], sound_format: str) -> JsonBody:
        bare = all(isinstance(part, str) for part in request.parts)
        content = request.text if bare else [self._part(part, files, sound_format) for part in request.parts]
        system = [{"role": "system", "content": request.system}] if request.system else []
        messages = [*system, {"role": "user", "content": content}]
        return JsonBody({"model": self.name, "messages": messages, "modalities": ["text"], **self.settings(request)})

    def _part(self, part: Part, files: Mapping[Audio, bytes], sound_format: str) -> dict[str, Any]:
        if isinstance(part, str):
            return {"type": "text", "text": part}
        sound = {"data": Base64(files[part], self.data_prefix), "format": sound_format}
        return {"type": "input_audio", "input_audio": sound}
