"""Reading a chat completion, whole or streamed."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from otoscope.core.errors import TransientFailure
from otoscope.core.request import FAILURE_REASONS, FINISH_REASONS, Finish, Reply, ToolCall, Usage
from otoscope.models.http.endpoint import HttpResponse
from otoscope.models.tools import malformed_call


class _TextPart(BaseModel):
    text: str = ""


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None

    @property
    def written(self) -> str:
        """Some servers send an object in place of its JSON."""
        if self.arguments is None or isinstance(self.arguments, str):
            return self.arguments or ""
        return json.dumps(self.arguments, ensure_ascii=False)


class _ChatToolCall(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function = Field(default_factory=_Function)


class _ChatMessage(BaseModel):
    tool_calls: list[_ChatToolCall] | None = None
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
        tool_calls=_joined(piece for delta in deltas for piece in delta.tool_calls or ()),
    )
    whole = _Completion(
        choices=[_ChatChoice(message=message, finish_reason=reasons[-1] if reasons else "abort")],
        usage=next((chunk.usage for chunk in reversed(chunks) if chunk.usage), None),
        model=next((chunk.model for chunk in chunks if chunk.model), None),
    )
    if reply := _reply(whole):
        return reply
    raise TransientFailure("the stream ended without a finished reply")


def _joined(pieces: Iterable[_ChatToolCall]) -> list[_ChatToolCall]:
    """A piece continues the last call of its index. Some servers number no calls, and some repeat the name."""
    calls: list[_ChatToolCall] = []
    for piece in pieces:
        call = next((call for call in reversed(calls) if call.index == piece.index), None)
        if not call or (piece.id and call.id and piece.id != call.id):
            calls.append(piece)
            continue
        name, more = call.function.name or "", piece.function.name or ""
        call.function = _Function(
            name=name if more == name else name + more, arguments=call.function.written + piece.function.written
        )
    return calls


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
    # Some servers write nothing for a call without arguments.
    unwritten = "" if finish is Finish.LENGTH else "{}"
    calls = [
        ToolCall(call.function.name or "", call.function.written or unwritten, call.id)
        for call in message.tool_calls or ()
    ]
    if "malformed_function_call" in reason.lower():  # Gemini, behind a gateway
        calls.append(malformed_call(reason))
    if reason in FAILURE_REASONS or (text is None and finish is Finish.STOP and not (message.thinking or calls)):
        return None
    return Reply(
        text or "",
        finish,
        message.thinking,
        usage=(completion.usage or _ChatUsage()).counted(),
        served_by=completion.model,
        tool_calls=tuple(calls),
        warning=None if reason in FINISH_REASONS else f"the server ended a reply with '{reason[:40]}'",
    )
