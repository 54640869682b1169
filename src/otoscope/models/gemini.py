"""`gemini:NAME`: Google's `generateContent`."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from otoscope.core.audio import Audio
from otoscope.core.errors import TransientFailure
from otoscope.core.request import Capabilities, Part, Reply, Request
from otoscope.media.wav import wav_bytes
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.models.gemini_errors import gemini_failure
from otoscope.models.gemini_files import Files
from otoscope.models.gemini_ledger import Ledger, Upload
from otoscope.models.gemini_reply import read_generated
from otoscope.models.json_body import Base64, JsonBody
from otoscope.models.service import Service

GEMINI = Service(
    "gemini",
    ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "https://generativelanguage.googleapis.com",
    "GOOGLE_GEMINI_BASE_URL",
    key_header="x-goog-api-key",
    key_prefix="",
)
_VERSION = re.compile(r"(?<!/)/(v1|v1beta|v1alpha)/*(?=\?|$)")
_INLINE_LIMIT = 10**8
_WAV = "audio/wav"


class Gemini(Model):
    accepts = Capabilities(max_request_seconds=9.5 * 3600, thinks=True)

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = name.removeprefix("models/")
        base_url = GEMINI.base_url(options)
        # Uploads put the version further along the path, so it is kept apart from the address.
        self._version = named[1] if (named := _VERSION.search(base_url)) else "v1beta"
        self.endpoint = GEMINI.endpoint(options, _VERSION.sub("", base_url, count=1))
        self._inline_limit = options.inline_limit or _INLINE_LIMIT
        # Only the account that made a file can use it, and a run of one model leaves another's files alone.
        ledger = Ledger(options.cache, [self.identity(), GEMINI.key])
        self._files = Files(self.endpoint, self._version, GEMINI.key_variable, ledger, options.timeout)

    def identity(self) -> Identity:
        return {
            "model": f"gemini:{self.name}",
            "endpoint": f"{self.endpoint.address}/{self._version}",
            "output": "text",
            "thinking": "the model's own",
        }

    async def reply(self, request: Request) -> Reply:
        files = {audio: await asyncio.to_thread(wav_bytes, audio) for audio in request.audio}
        uploads: dict[Audio, Upload] = {}
        # Largest first, so that short voice samples stay inline.
        for audio in sorted(files, key=lambda audio: audio.seconds, reverse=True):
            if _body(request, files, uploads).size > self._inline_limit:
                uploads[audio] = await self._files.obtain(audio.key, files[audio], _WAV)
        path = f"{self._version}/models/{quote(self.name, safe='')}:generateContent"
        response = await self.endpoint.post_json(path, _body(request, files, uploads))
        if reply := read_generated(response, request.max_tokens):
            return replace(reply, latency=response.seconds, transport="upload" if uploads else None)
        # A missing file has the status of a bad key or an unknown model, so the file itself is asked for.
        if response.status in (400, 403, 404):
            gone = [await self._files.vanished(audio.key, upload) for audio, upload in uploads.items()]
            if any(gone):
                raise TransientFailure("the uploaded recording is no longer on the server")
        raise gemini_failure(response, GEMINI.key_variable)

    async def close(self, *, complete: bool) -> None:
        try:
            await self._files.close(delete=complete)
        finally:
            await self.endpoint.close()


def _body(request: Request, files: Mapping[Audio, bytes], uploads: Mapping[Audio, Upload]) -> JsonBody:
    body: dict[str, Any] = {
        "contents": [{"role": "user", "parts": [_part(part, files, uploads) for part in request.parts]}],
        "generationConfig": {"maxOutputTokens": request.max_tokens, "temperature": request.temperature},
    }
    if request.system:
        body["systemInstruction"] = {"parts": [{"text": request.system}]}
    return JsonBody(body)


def _part(part: Part, files: Mapping[Audio, bytes], uploads: Mapping[Audio, Upload]) -> dict[str, Any]:
    if isinstance(part, str):
        return {"text": part}
    if part in uploads:
        return {"fileData": {"mimeType": _WAV, "fileUri": uploads[part].uri}}
    return {"inlineData": {"mimeType": _WAV, "data": Base64(files[part])}}
