"""Chat completions. Servers that call themselves OpenAI-compatible differ, and each dialect is a subclass."""

import asyncio
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from otoscope.core.audio import Audio
from otoscope.core.errors import TooLong
from otoscope.core.request import Finish, Reply, Request
from otoscope.core.video import Video
from otoscope.media.wav import WavFile, wav_file
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.models.facts import facts_of, overrides
from otoscope.models.http.endpoint import HttpResponse
from otoscope.models.http.errors import describe, error_codes, failure, too_large
from otoscope.models.http.extra_body import OWN_FIELD, require_unreserved, stated, with_extra
from otoscope.models.http.flac import FlacFiles
from otoscope.models.http.json_body import Base64, JsonBody
from otoscope.models.http.service import Service
from otoscope.models.openai.completion import read_completion
from otoscope.models.openai.video import Piece, VideoContent

_LONGEST_FLAC = 3600
"""Seconds. FLAC halves speech, so more fits no service's limit, and is not held in memory to find that out."""
_BAD_FORMAT = re.compile(r"^(?!.*\b(video|image)).*(format|flac|decod)", re.I)
_NO_MODALITIES = re.compile(
    r"^(?=.*(unknown|unrecogni[sz]ed|unsupported|unexpected|not permitted)).*\bmodalities\b", re.I
)
_RESERVED = {
    "model|messages|stream|stream_options|modalities": OWN_FIELD,
    "temperature": "use --temperature",
    "max_tokens|max_completion_tokens|n_predict": "use --max-tokens",
    "seed": "use --seed, which gives each repeat its own",
    "n": "only one reply is read, so use --repeats",
    # The rate of a video's frames, and whether its sound is heard.
    r"media_io_kwargs($|\.video($|\.(video_backend|num_frames|fps)))": OWN_FIELD,
    r"mm_processor_kwargs($|\.(fps|do_sample_frames|use_audio_in_video))": OWN_FIELD,
}


class ChatModel(Model):
    takes_extra_body = True
    service: ClassVar[Service]
    inline_limit: int | None = None
    """The bytes of a whole request, where the service documents a limit."""
    takes_flac = False
    data_prefix = ""
    """What precedes a file's base64."""

    def __init__(self, name: str, options: ModelOptions) -> None:
        require_unreserved(options.extra_body, _RESERVED)
        self.name, self.extra_body = name, options.extra_body
        self.endpoint = self.service.endpoint(options)
        self.inline_limit = options.inline_limit or self.inline_limit
        self.cache = options.cache
        self.facts = facts_of(self.service.scheme, name)
        self.accepts = self.facts.capabilities()
        self._takes_modalities = self.facts.takes_modalities
        self._flac = FlacFiles()

    @abstractmethod
    def settings(self, request: Request) -> dict[str, Any]:
        """The token limit and the sampling, in this dialect's words."""

    @abstractmethod
    def show(self, video: Video, *, beside_clips: bool) -> VideoContent:
        """`video` in this dialect, for a request that may hold voice samples too. It is called in a thread."""

    def check_viewer(self, response: HttpResponse) -> None:
        """Raise if the server that sent `response` would not have taken a video as it was shown."""

    def read(self, response: HttpResponse) -> Reply:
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
        identity |= {name: limit for name, limit in limits.items() if limit}
        return identity | overrides(self.service.scheme, self.name) | stated(self.extra_body)

    async def reply(self, request: Request) -> Reply:
        video_content = VideoContent()
        if request.video:
            beside_clips = any(isinstance(part, Audio) for part in request.parts)
            video_content = await asyncio.to_thread(self.show, request.video, beside_clips=beside_clips)
        response, transport = await self._send(request, video_content)
        if response.status in (400, 422) and _NO_MODALITIES.search(describe(response)):
            # A text model under a name of the user's own, such as an Azure deployment. It can only reply in text.
            self._takes_modalities = False
            response, transport = await self._send(request, video_content)
        if request.video:
            self.check_viewer(response)
        reply = self.read(response)
        warning = "; ".join(filter(None, (reply.warning, video_content.warning))) or None
        return replace(reply, latency=response.seconds, transport=transport, warning=warning)

    async def close(self, *, complete: bool) -> None:
        await self.endpoint.close()

    async def _send(self, request: Request, video_content: VideoContent) -> tuple[HttpResponse, str | None]:
        """The response, and how the clips travelled where it was not as WAV."""
        clips = [piece for piece in _pieces(request, video_content) if isinstance(piece, Audio)]
        wav = self._body(
            request, video_content, {clip: await asyncio.to_thread(wav_file, clip) for clip in clips}, "wav"
        )
        limit = self.inline_limit
        if limit is None or wav.size <= limit:
            return await self.endpoint.post_json("chat/completions", wav), None
        if not (self.takes_flac and clips):
            raise too_large(wav.size, limit)
        if sum(clip.seconds for clip in clips) > _LONGEST_FLAC:
            raise too_large(max(wav.size // 2, 2 * limit), limit)
        flac = self._body(request, video_content, {clip: await self._flac.of(clip) for clip in clips}, "flac")
        if flac.size > limit:
            raise too_large(flac.size, limit)
        response = await self.endpoint.post_json("chat/completions", flac)
        if response.status in (400, 415, 422) and _BAD_FORMAT.search(describe(response)):
            # Windows of WAV still reach a server that turns out to take no FLAC.
            self.takes_flac = False
            raise TooLong(f"WAV is too large and FLAC was refused ({describe(response)})", excess=wav.size / limit)
        return response, "flac"

    def _body(
        self, request: Request, video_content: VideoContent, files: Mapping[Audio, bytes | WavFile], sound_format: str
    ) -> JsonBody:
        bare = all(isinstance(part, str) for part in request.parts)
        parts = [self._part(piece, files, sound_format) for piece in _pieces(request, video_content)]
        system = [{"role": "system", "content": request.system}] if request.system else []
        messages = [*system, {"role": "user", "content": request.text if bare else parts}]
        body: dict[str, Any] = {"model": self.name, "messages": messages}
        if self._takes_modalities:
            body["modalities"] = ["text"]
        body |= {**self.settings(request), **video_content.settings}
        if not self.accepts.takes_temperature:
            del body["temperature"]
        if request.seed is not None:
            body["seed"] = request.seed
        return JsonBody(with_extra(body, self.extra_body))

    def _part(self, piece: Piece, files: Mapping[Audio, bytes | WavFile], sound_format: str) -> dict[str, Any]:
        if isinstance(piece, str):
            return {"type": "text", "text": piece}
        if isinstance(piece, Audio):
            sound = {"data": Base64(files[piece], self.data_prefix), "format": sound_format}
            return {"type": "input_audio", "input_audio": sound}
        return piece


def _pieces(request: Request, video_content: VideoContent) -> Iterator[Piece]:
    for part in request.parts:
        yield from video_content.pieces if isinstance(part, Video) else [part]
