"""Chat completions. Servers that call themselves OpenAI-compatible differ, and each dialect is a subclass."""

import asyncio
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from otoscope.core.audio import Audio
from otoscope.core.errors import TooLong
from otoscope.core.request import Finish, Message, Part, Reply, Request
from otoscope.core.video import Video
from otoscope.media.wav import WavFile, wav_file
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.models.dialogue import alternating, text_of, turns_of, with_calls_as_text
from otoscope.models.facts import facts_of, overrides
from otoscope.models.http.endpoint import HttpResponse
from otoscope.models.http.errors import describe, error_codes, error_object, failure, too_large
from otoscope.models.http.extra_body import OWN_FIELD, require_unreserved, stated, with_extra, with_tools
from otoscope.models.http.flac import FlacFiles
from otoscope.models.http.json_body import Base64, JsonBody
from otoscope.models.http.service import Service
from otoscope.models.openai.completion import read_completion
from otoscope.models.openai.video import Piece, VideoContent
from otoscope.models.tools import ToolNames, chat_tools, malformed_call

_LONGEST_FLAC = 3600
"""Seconds. FLAC halves speech, so more fits no service's limit, and is not held in memory to find that out."""
_BAD_FORMAT = re.compile(r"^(?!.*\b(video|image)).*(format|flac|decod)", re.I)
_NO_MODALITIES = re.compile(
    r"^(?=.*(unknown|unrecogni[sz]ed|unsupported|unexpected|not permitted)).*\bmodalities\b", re.I
)
_BAD_TURNS = re.compile(r"must alternate|expected (last )?role|roles are supported|single tool.calls", re.I)
"""What chat templates raise."""
_BAD_CALL = re.compile("tool_use_failed|error parsing tool call", re.I)
"""Groq and Ollama answer with an error where the model wrote a call that they cannot parse."""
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
    asks_for_parallel_calls = False
    """Its server may otherwise return only the first of several tool calls."""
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
        if response.status in (400, 500) and _BAD_CALL.search(f"{error_codes(response)} {describe(response)}"):
            written = error_object(response).get("failed_generation") or describe(response)
            return Reply(tool_calls=(malformed_call(response.redact(str(written))),))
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
        names, video_content = ToolNames(request), VideoContent()
        request = names.outgoing(request)
        if request.video:
            beside_clips = any(isinstance(part, Audio) for part in request.parts)
            video_content = await asyncio.to_thread(self.show, request.video, beside_clips=beside_clips)
        response, transport = await self._send(request, video_content)
        if response.status in (400, 422) and _NO_MODALITIES.search(describe(response)):
            # A text model under a name of the user's own, such as an Azure deployment. It can only reply in text.
            self._takes_modalities = False
            response, transport = await self._send(request, video_content)
        if request.is_dialogue and response.status in (400, 422, 500) and _BAD_TURNS.search(describe(response)):
            request = replace(request, messages=tuple(alternating(with_calls_as_text(request.messages))))
            response, transport = await self._send(request, video_content)
        if request.video:
            self.check_viewer(response)
        reply = names.incoming(self.read(response))
        warning = "; ".join(filter(None, (reply.warning, video_content.warning))) or None
        return replace(reply, latency=response.seconds, transport=transport, warning=warning)

    async def close(self, *, complete: bool) -> None:
        await self.endpoint.close()

    async def _send(self, request: Request, video_content: VideoContent) -> tuple[HttpResponse, str | None]:
        """The response, and how the clips travelled where it was not as WAV."""
        clips = [piece for piece in _pieces(request.parts, video_content) if isinstance(piece, Audio)]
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
        def message(turn: Message) -> dict[str, Any]:
            sent: dict[str, Any] = {"role": turn.role.value, "content": text_of(turn)}
            if not all(isinstance(part, str) for part in turn.parts):
                sent["content"] = [self._part(each, files, sound_format) for each in _pieces(turn.parts, video_content)]
            if turn.tool_calls:
                sent["tool_calls"] = [
                    {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                    for call in turn.tool_calls
                ]
            return sent | ({"tool_call_id": turn.call_id} if turn.call_id else {})

        system = [{"role": "system", "content": request.system}] if request.system else []
        messages = [*system, *map(message, turns_of(request))]
        body: dict[str, Any] = {"model": self.name, "messages": messages}
        if self._takes_modalities:
            body["modalities"] = ["text"]
        body |= {**self.settings(request), **video_content.settings}
        if not self.accepts.takes_temperature:
            del body["temperature"]
        if request.seed is not None:
            body["seed"] = request.seed
        if request.tools and self.asks_for_parallel_calls:
            body["parallel_tool_calls"] = True
        tools = chat_tools(request.tools)
        return JsonBody(with_tools(with_extra(body, self.extra_body), tools))

    def _part(self, piece: Piece, files: Mapping[Audio, bytes | WavFile], sound_format: str) -> dict[str, Any]:
        if isinstance(piece, str):
            return {"type": "text", "text": piece}
        if isinstance(piece, Audio):
            sound = {"data": Base64(files[piece], self.data_prefix), "format": sound_format}
            return {"type": "input_audio", "input_audio": sound}
        return piece


def _pieces(parts: Iterable[Part], video_content: VideoContent) -> Iterator[Piece]:
    for part in parts:
        yield from video_content.pieces if isinstance(part, Video) else [part]
