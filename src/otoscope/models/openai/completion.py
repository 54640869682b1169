"""Reading a chat completion, whole or streamed."""

import re
from dataclasses import replace

from pydantic import BaseModel, Field, ValidationError

from otoscope.core.errors import TransientFailure
from otoscope.core.request import FAILURE_REASONS, FINISH_REASONS, Finish, Reply, Usage
from otoscope.models.http.endpoint import HttpResponse


class _TextPart(BaseModel):
    text: str = ""


class _ChatMessage(BaseModel):
    content: str | list[_TextPart] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None

    @property
    def text(self) -> str | None:
        return "".join(part.text for part in self.content) if isinstance(self.content, list) else self.content

    @property
    def thinking(self) -> str:
        return self.reasoning or self.reasoning_content or ""


class _ChatTokenDetails(BaseModel):
    audio_tokens: int | None = None
    multimodal_tokens: dict[str, int] | None = None
    """vLLM's count of the sound is in here."""
    reasoning_tokens: int | None = None


class _ChatUsage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _ChatTokenDetails | None = None
    completion_tokens_details: _ChatTokenDetails | None = None

    def counted(self) -> Usage:
        read, written = (
            self.prompt_tokens_details or _ChatTokenDetails(),
            self.completion_tokens_details or _ChatTokenDetails(),
        )
        audio = (read.multimodal_tokens or {}).get("audio", read.audio_tokens)
        return Usage(self.prompt_tokens, self.completion_tokens, audio, written.reasoning_tokens)


class _ChatChoice(BaseModel):
    message: _ChatMessage
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_ChatChoice] = Field(min_length=1)
    usage: _ChatUsage | None = None
    model: str | None = None


class _ChunkChoice(BaseModel):
    delta: _ChatMessage | None = None
    finish_reason: str | None = None


class _Chunk(BaseModel):
    choices: list[_ChunkChoice] | None = None
    usage: _ChatUsage | None = None
    model: str | None = None


def read_completion(response: HttpResponse) -> Reply | None:
    """`None` where the response holds no completion."""
    try:
        completion = _Completion.model_validate(response.json())
    except ValidationError:
        return None
    return _reply(completion) if response.status == 200 else None


def read_stream(response: HttpResponse) -> Reply | HttpResponse:
    """The reply in a stream of server-sent events, or else the error to judge: it may come after the status."""
    events = _events(response.text) if response.status == 200 else []
    if not events:
        return read_completion(response) or response
    chunks = []
    for event in (replace(response, text=data) for data in events if data != "[DONE]"):
        body = event.json()
        if isinstance(body, dict) and (body.get("error") or body.get("code")):
            return event
        try:
            chunks.append(_Chunk.model_validate(body))
        except ValidationError:
            raise TransientFailure("a part of the streamed reply is unreadable") from None
    steps = [chunk.choices[0] for chunk in chunks if chunk.choices]
    # DashScope has spelt "not finished" as a string.
    reasons = [step.finish_reason for step in steps if step.finish_reason not in (None, "", "null")]
    deltas = [step.delta for step in steps if step.delta]
    texts = [delta.text for delta in deltas if delta.text is not None]
    message = _ChatMessage(
        content="".join(texts) if texts else None,
        refusal="".join(delta.refusal or "" for delta in deltas),
        reasoning="".join(delta.thinking for delta in deltas),
    )
    whole = _Completion(
        choices=[_ChatChoice(message=message, finish_reason=reasons[-1] if reasons else "abort")],
        usage=next((chunk.usage for chunk in reversed(chunks) if chunk.usage), None),
        model=next((chunk.model for chunk in chunks if chunk.model), None),
    )
    if reply := _reply(whole):
        return reply
    raise TransientFailure("the stream ended without a finished reply")


def _events(text: str) -> list[str]:
    # Not `splitlines`, which also breaks at characters that a reply may hold.
    blocks = re.sub("\r\n?", "\n", text).split("\n\n")
    events = ("\n".join(re.findall("^data:(.*)", block, re.M)).strip() for block in blocks)
    return list(filter(None, events))


def _reply(completion: _Completion) -> Reply | None:
    message, reason = completion.choices[0].message, completion.choices[0].finish_reason or "stop"
    text, finish = message.text, FINISH_REASONS.get(reason, Finish.STOP)
    if message.refusal:
        text, finish = message.refusal, Finish.REFUSAL
    if reason in FAILURE_REASONS or (text is None and finish is Finish.STOP and not message.thinking):
        return None
    return Reply(
        text or "",
        finish,
        message.thinking,
        usage=(completion.usage or _ChatUsage()).counted(),
        served_by=completion.model,
        warning=None if reason in FINISH_REASONS else f"the server ended a reply with '{reason[:40]}'",
    )
