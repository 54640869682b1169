"""`openai:NAME` and `vllm:NAME` as recognisers: the `audio/transcriptions` endpoint."""

import asyncio
import io
from typing import Any

import aiohttp
from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from otoscope.core.audio import RATE, Audio
from otoscope.core.errors import InputError, TooLong
from otoscope.core.request import Capabilities, Reply, Request, Usage
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.media.wav import wav_bytes
from otoscope.models.asr.timed_text import aligned_turns, spaced, timed_turns
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.models.facts import facts_of, overrides
from otoscope.models.http.errors import failure
from otoscope.models.http.service import Service
from otoscope.models.openai.hosted import OPENAI
from otoscope.models.openai.vllm import VLLM, longest_clip

_INLINE_LIMIT = 25 * 2**20
_FORM_BYTES = 4096
"""Room for the WAV header and the form around it."""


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
    return Transcriber(OPENAI, name, options, None)


def open_vllm(name: str, options: ModelOptions) -> Model:
    return Transcriber(VLLM, name, options, longest_clip())


class Transcriber(Model):
    def __init__(self, service: Service, name: str, options: ModelOptions, longest: float | None) -> None:
        self.name, self._service, self._options = name, service, options
        self.endpoint = service.endpoint(options)
        self._facts = facts_of(service.scheme, name)
        if options.hotwords and self._facts.hotwords == "refused":
            raise InputError(f"{name} takes no hotwords; leave out --hotwords or choose another recogniser")
        room = (options.inline_limit or _INLINE_LIMIT) - _FORM_BYTES - len((options.hotwords or "").encode())
        if (fits := room // (2 * RATE)) < 1:
            raise InputError("--inline-limit leaves the recogniser less than a second of sound; raise it")
        self.accepts = Capabilities(
            frozenset({"audio"}),
            max_audio_seconds=self._facts.capabilities(within=min(fits, longest or fits)).max_audio_seconds,
            max_clips=1,
            gives_times=self._facts.gives_times,
        )

    def identity(self) -> Identity:
        return {
            "model": f"{self._service.scheme}:{self.name}",
            "endpoint": self.endpoint.address,
            "output": "transcript",
            "longest_clip": self.accepts.max_audio_seconds,
            "language": self._options.language,
            "hotwords": self._options.hotwords,
            **overrides(self._service.scheme, self.name),
        }

    async def reply(self, request: Request) -> Reply:
        clip, timed = request.audio[0], request.timed and self.accepts.gives_times
        heard, seconds = await self._transcribe(clip, timed=timed)
        turns, warnings = _turns(heard) if timed else (), []
        if timed and self._facts.may_drop_timed_words and not heard.words:
            # The words come from a transcript without times, which is whole.
            heard, more_seconds = await self._transcribe(clip, timed=False)
            turns, seconds = aligned_turns(heard.text, turns, clip.seconds), seconds + more_seconds
        if timed and not turns and any(map(str.isalnum, heard.text)):
            turns = (Turn(spaced(heard.text)),)
            warnings.append("the recogniser gave no usable times, so its turns may be out of order")
        if self._options.hotwords and self._facts.hotwords == "ignored":
            warnings.append(f"--hotwords had no effect, because the server does not pass them on to {self.name}")
        counts = heard.usage or _TranscriptionUsage()
        usage = Usage(
            counts.input_tokens,
            counts.output_tokens,
            (counts.input_token_details or _TranscriptionTokenDetails()).audio_tokens,
        )
        return Reply(heard.text.strip(), turns=turns, usage=usage, latency=seconds, warning="; ".join(warnings) or None)

    async def _transcribe(self, clip: Audio, *, timed: bool) -> tuple[_Transcription, float]:
        """What the server returned, and the seconds that it took."""
        form = aiohttp.FormData(self._fields(timed=timed), quote_fields=False)
        sound = io.BytesIO(await asyncio.to_thread(wav_bytes, clip))
        form.add_field("file", sound, filename="audio.wav", content_type="audio/wav")
        response = await self.endpoint.send("POST", self.endpoint.url("audio/transcriptions"), form)
        try:
            heard = _Transcription.model_validate(response.json() if response.status == 200 else None)
        except ValidationError:
            raise failure(response, self._service.key_variable) from None
        most = self._facts.max_transcript_tokens
        if most and heard.usage and (heard.usage.output_tokens or 0) >= most:
            raise TooLong(f"{self.name} stopped at its limit of {most} tokens")
        return heard, response.seconds or 0

    async def close(self, *, complete: bool) -> None:
        await self.endpoint.close()

    def _fields(self, *, timed: bool) -> list[tuple[str, str]]:
        fields = [("model", self.name), ("response_format", "verbose_json" if timed else "json")]
        if timed:
            fields += [("timestamp_granularities[]", "word"), ("timestamp_granularities[]", "segment")]
        if language := self._options.language:
            fields.append((self._facts.language_field, language))
        if self._options.hotwords and self._facts.hotwords != "ignored":
            fields.append((self._facts.hotwords, self._options.hotwords))
        if self._facts.needs_chunking:
            fields.append(("chunking_strategy", "auto"))
        return fields


def _turns(heard: _Transcription) -> tuple[Turn, ...]:
    """The finest times that cover the whole text, if any do."""
    for listed in (heard.words, heard.segments):
        try:
            pieces = _TIMED_ENTRIES.validate_python(listed)
        except ValidationError:
            continue
        spans = [Turn(piece.text, span=Span(piece.start, max(piece.start, piece.end))) for piece in pieces]
        if turns := timed_turns(heard.text, spans):
            return turns
    return ()
