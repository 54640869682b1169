"""`openai:NAME` and `vllm:NAME` as recognisers: the `audio/transcriptions` endpoint."""

import asyncio
import io
import re
from typing import Any

import aiohttp
from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from otoscope.core.audio import RATE
from otoscope.core.errors import InputError, TooLong
from otoscope.core.request import Capabilities, Reply, Request, Usage
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.media.wav import wav_bytes
from otoscope.models.asr.timed_text import spaced, timed_turns
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.models.http.errors import failure
from otoscope.models.http.service import Service
from otoscope.models.known_limits import known_limits
from otoscope.models.openai.hosted import OPENAI
from otoscope.models.openai.vllm import VLLM, longest_clip

_INLINE_LIMIT = 25 * 2**20
_FORM_BYTES = 4096
"""Room for the WAV header and the form around it."""
_CAPPED = re.compile("gpt-4o.*-transcribe(?!-diarize)")
_CAPPED_TOKENS, _CAPPED_SECONDS = 2000, 300
"""These models stop writing at that many tokens and give no finish reason. That much speech should fit."""


class _TranscriptionTokenDetails(BaseModel):
    audio_tokens: int | None = None


class _TranscriptionUsage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_token_details: _TranscriptionTokenDetails | None = None


class _Transcription(BaseModel):
    text: str
    usage: _TranscriptionUsage | None = None
    # Read apart, since faulty times leave the text good.
    words: Any = None
    segments: Any = None


class _TimedEntry(BaseModel):
    text: str = Field(validation_alias=AliasChoices("word", "text"))
    start: float = Field(ge=0, allow_inf_nan=False)
    end: float = Field(ge=0, allow_inf_nan=False)


_TIMED_ENTRIES = TypeAdapter(list[_TimedEntry])


def open_openai(name: str, options: ModelOptions) -> Model:
    return Transcriber(OPENAI, name, options, _CAPPED_SECONDS if _CAPPED.match(name) else None)


def open_vllm(name: str, options: ModelOptions) -> Model:
    return Transcriber(VLLM, name, options, longest_clip())


class Transcriber(Model):
    def __init__(self, service: Service, name: str, options: ModelOptions, longest: float | None) -> None:
        self.name, self._service, self._options = name, service, options
        self.endpoint = service.endpoint(options)
        if options.hotwords and "transcribe-diarize" in name:
            raise InputError(f"{name} takes no hotwords; leave out --hotwords or choose another recogniser")
        room = (options.inline_limit or _INLINE_LIMIT) - _FORM_BYTES - len((options.hotwords or "").encode())
        if (fits := room // (2 * RATE)) < 1:
            raise InputError("--inline-limit leaves the recogniser less than a second of sound; raise it")
        self.accepts = Capabilities(
            frozenset({"audio"}),
            max_audio_seconds=known_limits(name, within=min(fits, longest or fits)).max_audio_seconds,
            max_clips=1,
            gives_times="whisper" in name.lower(),
        )

    def identity(self) -> Identity:
        return {
            "model": f"{self._service.scheme}:{self.name}",
            "endpoint": self.endpoint.address,
            "output": "transcript",
            "longest_clip": self.accepts.max_audio_seconds,
            "language": self._options.language,
            "hotwords": self._options.hotwords,
        }

    async def reply(self, request: Request) -> Reply:
        timed = request.timed and self.accepts.gives_times
        form = aiohttp.FormData(self._fields(timed=timed), quote_fields=False)
        sound = io.BytesIO(await asyncio.to_thread(wav_bytes, request.audio[0]))
        form.add_field("file", sound, filename="audio.wav", content_type="audio/wav")
        response = await self.endpoint.send("POST", self.endpoint.url("audio/transcriptions"), form)
        try:
            heard = _Transcription.model_validate(response.json() if response.status == 200 else None)
        except ValidationError:
            raise failure(response, self._service.key_variable) from None
        counts = heard.usage or _TranscriptionUsage()
        if _CAPPED.match(self.name) and (counts.output_tokens or 0) >= _CAPPED_TOKENS:
            raise TooLong(f"{self.name} stopped at its limit of {_CAPPED_TOKENS} tokens")
        usage = Usage(
            counts.input_tokens,
            counts.output_tokens,
            (counts.input_token_details or _TranscriptionTokenDetails()).audio_tokens,
        )
        turns, warning = _turns(heard) if timed else ((), None)
        return Reply(heard.text.strip(), turns=turns, usage=usage, latency=response.seconds, warning=warning)

    async def close(self, *, complete: bool) -> None:
        await self.endpoint.close()

    def _fields(self, *, timed: bool) -> list[tuple[str, str]]:
        fields = [("model", self.name), ("response_format", "verbose_json" if timed else "json")]
        if timed:
            fields += [("timestamp_granularities[]", "word"), ("timestamp_granularities[]", "segment")]
        if language := self._options.language:
            fields.append(("languages[]" if self.name.startswith("gpt-transcribe") else "language", language))
        if self._options.hotwords:
            fields.append(("prompt", self._options.hotwords))
        if "transcribe-diarize" in self.name:
            fields.append(("chunking_strategy", "auto"))
        return fields


def _turns(heard: _Transcription) -> tuple[tuple[Turn, ...], str | None]:
    """The finest times that cover the whole text, or else the text without times and a warning."""
    for listed in (heard.words, heard.segments):
        try:
            pieces = _TIMED_ENTRIES.validate_python(listed)
        except ValidationError:
            continue
        spans = [Turn(piece.text, span=Span(piece.start, max(piece.start, piece.end))) for piece in pieces]
        if turns := timed_turns(heard.text, spans):
            return turns, None
    if not any(map(str.isalnum, heard.text)):
        return (), None
    return (Turn(spaced(heard.text)),), "the recogniser gave no usable times, so its turns may be out of order"
