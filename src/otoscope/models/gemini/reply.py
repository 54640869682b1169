"""Reading what Gemini's `generateContent` returns."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from otoscope.core.errors import RunStopped, TransientFailure
from otoscope.core.request import Finish, Reply, Request, ToolCall, Usage
from otoscope.models.http.endpoint import HttpResponse
from otoscope.models.tools import malformed_call

_BLOCKS = (
    "SAFETY",
    "RECITATION",
    "LANGUAGE",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "IMAGE_SAFETY",
    "ESCALATION",
    "MODEL_ARMOR",
)
_FINISHES = {"STOP": Finish.STOP, "MAX_TOKENS": Finish.LENGTH, "CONTINUATION": Finish.LENGTH}
_BAD_CALLS = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL")
_NEARLY_ALL = 0.9
"""Of the token limit. Thinking that is cut off is counted a few tokens short of it."""


class CamelCaseModel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class FunctionCall(CamelCaseModel):
    id: str | None = None
    name: str = ""
    args: Any = None

    def read(self) -> ToolCall:
        return ToolCall(self.name, json.dumps({} if self.args is None else self.args, ensure_ascii=False), self.id)


class ContentPart(CamelCaseModel):
    function_call: FunctionCall | None = None
    text: str | None = None
    thought: bool | None = None
    inline_data: dict[str, Any] | None = None


class Content(CamelCaseModel):
    parts: list[ContentPart] | None = None


class _Candidate(CamelCaseModel):
    content: Content | None = None
    finish_reason: str | None = None
    finish_message: str | None = None


class _Feedback(CamelCaseModel):
    block_reason: str | None = None


class _ModalityTokenCount(CamelCaseModel):
    modality: str | None = None
    token_count: int = 0


class UsageMetadata(CamelCaseModel):
    prompt_token_count: int | None = None
    prompt_tokens_details: list[_ModalityTokenCount] | None = None
    candidates_token_count: int | None = None
    response_token_count: int | None = None
    """The Live API's name for the same."""
    thoughts_token_count: int | None = None

    def counted(self) -> Usage:
        details = self.prompt_tokens_details
        audio = sum(count.token_count for count in details if count.modality == "AUDIO") if details else None
        # Gemini counts thoughts apart from the reply; `Usage` counts them in it.
        counts = (self.response_token_count or self.candidates_token_count, self.thoughts_token_count)
        written = [count for count in counts if count is not None]
        return Usage(self.prompt_token_count, sum(written) if written else None, audio, self.thoughts_token_count)


class _Generated(CamelCaseModel):
    candidates: list[_Candidate] | None = None
    prompt_feedback: _Feedback | None = None
    usage_metadata: UsageMetadata | None = None
    model_version: str | None = None


def read_generated(response: HttpResponse, request: Request) -> Reply | None:
    """`None` where the response holds no completion."""
    if response.status != 200:
        return None
    try:
        generated = _Generated.model_validate(response.json())
    except ValidationError:
        return None
    usage = (generated.usage_metadata or UsageMetadata()).counted()
    candidate = generated.candidates[0] if generated.candidates else _Candidate()
    parts = (candidate.content or Content()).parts or []
    texts = [part.text for part in parts if part.text is not None and not part.thought]
    thinking = "".join(part.text or "" for part in parts if part.thought)
    reason, blocked = candidate.finish_reason, (generated.prompt_feedback or _Feedback()).block_reason
    calls = [part.function_call.read() for part in parts if part.function_call]

    def reply(finish: Finish, warning: str | None = None) -> Reply:
        return Reply(
            "".join(texts),
            finish,
            thinking,
            usage=usage,
            served_by=generated.model_version,
            warning=warning,
            tool_calls=tuple(calls),
        )

    if reason == "PUP_LIMITED_DISABLED":
        raise RunStopped("Gemini has limited or disabled the account under its use policy")
    if reason in _BLOCKS or (blocked and not generated.candidates):
        return reply(Finish.BLOCKED, f"Gemini blocked a request or its reply ({reason or blocked})")
    if reason in _BAD_CALLS and request.tools:
        calls.append(malformed_call(candidate.finish_message or reason))
        # A call that the token limit cuts off is reported in the same way.
        return reply(Finish.LENGTH if (usage.output_tokens or 0) >= _NEARLY_ALL * request.max_tokens else Finish.STOP)
    if reason == "STOP" and not (texts or calls or thinking or usage.thinking_tokens):
        return None
    if reason in _FINISHES:
        return reply(_FINISHES[reason])
    if any(texts) or calls:
        return reply(Finish.STOP, f"Gemini ended a reply with '{(reason or 'no reason')[:40]}'")
    if (usage.thinking_tokens or 0) >= _NEARLY_ALL * request.max_tokens:
        return reply(Finish.LENGTH)
    if reason:
        raise TransientFailure(f"Gemini gave no text and ended with '{reason[:40]}'")
    return None
