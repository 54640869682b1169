"""`openai:NAME`: chat completions, from OpenAI or any server that speaks its protocol."""

import asyncio
import base64
import os
import re
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from otoscope.core.audio import Audio
from otoscope.core.errors import InputError
from otoscope.core.request import Capabilities, Finish, Reply, Request, Usage
from otoscope.media.wav import wav_bytes
from otoscope.models.base import Identity, Model, ModelOptions, named_as_thinker
from otoscope.models.http import Endpoint, Response
from otoscope.models.http_errors import describe, error_codes, failure

KEY_VARIABLE = "OPENAI_API_KEY"
_HOSTED = "https://api.openai.com/v1"
_FIXED_TEMPERATURE = re.compile(r"o[1-9]|gpt-[5-9]")


def openai_endpoint(options: ModelOptions) -> Endpoint:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    base_url = options.base_url or os.environ.get("OPENAI_BASE_URL")
    if not (key or base_url):
        raise InputError(f"set {KEY_VARIABLE} to use OpenAI, or give your own server's address as --base-url")
    return Endpoint(base_url or _HOSTED, key, {"Authorization": f"Bearer {key}"} if key else {}, options.timeout)


class OpenAIChat(Model):
    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = name
        self.endpoint = openai_endpoint(options)
        self.accepts = Capabilities(thinks=named_as_thinker(name), needs_audio=bool(re.match(r"gpt-4o.*-audio", name)))

    def identity(self) -> Identity:
        identity: Identity = {
            "model": f"openai:{self.name}",
            "endpoint": self.endpoint.address,
            "output": "text",
        }
        if _FIXED_TEMPERATURE.match(self.name):
            identity["temperature"] = "the server's own"
        return identity

    async def reply(self, request: Request) -> Reply:
        body = await asyncio.to_thread(self._body, request)
        response = await self.endpoint.post_json("chat/completions", body)
        if reply := _read(response):
            return reply
        raise failure(response, KEY_VARIABLE)

    async def close(self, *, complete: bool) -> None:
        await self.endpoint.close()

    def _body(self, request: Request) -> dict[str, Any]:
        content = [_part(part) for part in request.parts] if request.audio else request.text
        system = [{"role": "system", "content": request.system}] if request.system else []
        body = {
            "model": self.name,
            "messages": [*system, {"role": "user", "content": content}],
            "modalities": ["text"],
            "max_completion_tokens": request.max_tokens,
        }
        return body if _FIXED_TEMPERATURE.match(self.name) else body | {"temperature": request.temperature}


def _part(part: str | Audio) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {
        "type": "input_audio",
        "input_audio": {"data": base64.b64encode(wav_bytes(part)).decode(), "format": "wav"},
    }


class _TextPart(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_TextPart] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Details(BaseModel):
    audio_tokens: int | None = None
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    model: str | None = None


def _read(response: Response) -> Reply | None:
    if response.status == 400 and re.search("content_filter|content_policy", error_codes(response)):
        return Reply("", Finish.BLOCKED, warning=describe(response))
    if response.status != 200:
        return None
    try:
        completion = _Completion.model_validate(response.json())
    except ValidationError:
        return None
    message, reason = completion.choices[0].message, completion.choices[0].finish_reason
    finish = {"length": Finish.LENGTH, "content_filter": Finish.BLOCKED}.get(reason or "", Finish.STOP)
    text = "".join(part.text for part in message.content) if isinstance(message.content, list) else message.content
    thinking = message.reasoning or message.reasoning_content or ""
    if message.refusal:
        text, finish = message.refusal, Finish.REFUSAL
    if reason in ("error", "abort") or (text is None and finish is Finish.STOP and not thinking):
        return None
    counts = completion.usage or _Usage()
    usage = Usage(
        counts.prompt_tokens,
        counts.completion_tokens,
        (counts.prompt_tokens_details or _Details()).audio_tokens,
        (counts.completion_tokens_details or _Details()).reasoning_tokens,
    )
    return Reply(text or "", finish, thinking, usage=usage, served_by=completion.model)
