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
from otoscope.core.video import Video
from otoscope.media.mp4 import mp4_bytes
from otoscope.media.wav import wav_bytes
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.models.dialogue import turns_of
from otoscope.models.facts import facts_of, overrides
from otoscope.models.gemini.content import contents, declarations
from otoscope.models.gemini.errors import gemini_failure
from otoscope.models.gemini.files import FilesApi
from otoscope.models.gemini.pending_uploads import PendingUploads, Upload
from otoscope.models.gemini.reply import read_generated
from otoscope.models.http.extra_body import OWN_FIELD, require_unreserved, stated, with_extra, with_tools
from otoscope.models.http.json_body import Base64, JsonBody
from otoscope.models.http.service import Service
from otoscope.models.tools import ToolNames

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
RESERVED = {
    "model|contents|stream": OWN_FIELD,
    "system_?[iI]nstruction": "use --system",
    "generation_config|generationConfig$": "write generationConfig, as an object",
    r"generationConfig\.response_?[mM]odalities": OWN_FIELD,
    r"(generationConfig\.)?temperature": "use --temperature",
    r"(generationConfig\.)?max_?[oO]utput_?[tT]okens": "use --max-tokens",
    r"(generationConfig\.)?seed": "use --seed, which gives each repeat its own",
    r"generationConfig\.candidate_?[cC]ount": "only one reply is read, so use --repeats",
}

_Medium = Audio | Video


class Gemini(Model):
    takes_extra_body = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        require_unreserved(options.extra_body, RESERVED)
        self.name, self._extra_body = name.removeprefix("models/"), options.extra_body
        self._facts = facts_of(GEMINI.scheme, self.name)
        self.accepts = self._facts.capabilities()
        address, self._version = without_version(GEMINI.base_url(options))
        self.endpoint = GEMINI.endpoint(options, address)
        self._cache = options.cache
        self._inline_limit = options.inline_limit or _INLINE_LIMIT
        # Only the account that made a file can use it, and a run of one model leaves another's files alone.
        pending = PendingUploads(options.cache, [self.identity(), GEMINI.key])
        self._files = FilesApi(self.endpoint, self._version, GEMINI.key_variable, pending, options.timeout)

    def identity(self) -> Identity:
        return {
            "model": f"gemini:{self.name}",
            "endpoint": f"{self.endpoint.address}/{self._version}",
            "output": "text",
            "thinking": "the model's own",
            **overrides(GEMINI.scheme, self.name),
            **stated(self._extra_body),
        }

    async def reply(self, request: Request) -> Reply:
        names = ToolNames(request)
        return names.incoming(await self._reply(names.outgoing(request)))

    async def _reply(self, request: Request) -> Reply:
        media = [part for part in request.parts if not isinstance(part, str)]
        files = {medium: await asyncio.to_thread(self._file, medium) for medium in media}
        uploads: dict[_Medium, Upload] = {}
        # Largest first, so that short voice samples stay inline.
        for medium in sorted(files, key=lambda medium: len(files[medium]), reverse=True):
            if self._body(request, files, uploads).size > self._inline_limit:
                uploads[medium] = await self._files.obtain(medium.key, files[medium], _mime_type(medium))
        path = f"{self._version}/models/{quote(self.name, safe='')}:generateContent"
        response = await self.endpoint.post_json(path, self._body(request, files, uploads))
        if reply := read_generated(response, request):
            return replace(reply, latency=response.seconds, transport="upload" if uploads else None)
        # A missing file has the status of a bad key or an unknown model, so the file itself is asked for.
        if response.status in (400, 403, 404):
            gone = [await self._files.vanished(medium.key, upload) for medium, upload in uploads.items()]
            if any(gone):
                raise TransientFailure("the uploaded recording is no longer on the server")
        raise gemini_failure(response, GEMINI.key_variable)

    async def close(self, *, complete: bool) -> None:
        try:
            await self._files.close(delete=complete)
        finally:
            await self.endpoint.close()

    def _file(self, medium: _Medium) -> bytes:
        return mp4_bytes(medium, self._cache) if isinstance(medium, Video) else wav_bytes(medium)

    def _body(self, request: Request, files: Mapping[_Medium, bytes], uploads: Mapping[_Medium, Upload]) -> JsonBody:
        body: dict[str, Any] = {
            "contents": contents(turns_of(request), lambda part: self._part(part, files, uploads)),
            "generationConfig": generation_config(request, self.accepts),
        }
        if request.system:
            body["systemInstruction"] = {"parts": [{"text": request.system}]}
        return JsonBody(with_tools(with_extra(body, self._extra_body), declarations(request.tools)))

    def _part(self, part: Part, files: Mapping[_Medium, bytes], uploads: Mapping[_Medium, Upload]) -> dict[str, Any]:
        if isinstance(part, str):
            return {"text": part}
        sent: dict[str, Any]
        if part in uploads:
            sent = {"fileData": {"mimeType": _mime_type(part), "fileUri": uploads[part].uri}}
        else:
            sent = {"inlineData": {"mimeType": _mime_type(part), "data": Base64(files[part])}}
        if isinstance(part, Video):
            sent["videoMetadata"] = {"fps": part.fps}
            if self._facts.may_skim_video:
                sent["mediaProcessing"] = "STATIC"
        return sent


def without_version(base_url: str) -> tuple[str, str]:
    """The address and the API's version, which uploads and the Live API put further along the path."""
    return _VERSION.sub("", base_url, count=1), named[1] if (named := _VERSION.search(base_url)) else "v1beta"


def generation_config(request: Request, accepts: Capabilities) -> dict[str, Any]:
    config: dict[str, Any] = {"maxOutputTokens": request.max_tokens}
    if accepts.takes_temperature:
        config["temperature"] = request.temperature
    if request.seed is not None:
        config["seed"] = request.seed
    return config


def _mime_type(medium: _Medium) -> str:
    return "video/mp4" if isinstance(medium, Video) else "audio/wav"
