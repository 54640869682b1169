"""What a Realtime server sends, as far as it is read."""

import re

from pydantic import BaseModel

from otoscope.core.request import Usage

_STATUSES = {
    r"api_key|authenticat|unauthori[sz]ed|permission": 401,
    r"rate_limit|session_limit|too_many": 429,
    r"server_error|internal|overloaded|unavailable|timeout|session_expired": 500,
    r"invalid|unknown|unsupported|not_supported": 400,
}
"""By an error's type and code, the HTTP status that means the same."""


class Fault(BaseModel):
    type: str | None = None
    code: str | int | None = None
    message: str | None = None
    param: str | None = None

    @property
    def status(self) -> int:
        """An error of no known kind may pass."""
        return next((status for kind, status in _STATUSES.items() if re.search(kind, f"{self.type} {self.code}")), 500)


class _Content(BaseModel):
    type: str | None = None
    text: str | None = None
    transcript: str | None = None


class Item(BaseModel):
    type: str | None = None
    content: list[_Content] | None = None
    name: str | None = None
    arguments: str | None = None
    call_id: str | None = None

    @property
    def text(self) -> str:
        parts = self.content if self.type == "message" else None
        return "".join(part.text or part.transcript or "" for part in parts or ())


class _TokenDetails(BaseModel):
    audio_tokens: int | None = None
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_token_details: _TokenDetails | None = None
    output_token_details: _TokenDetails | None = None


class StatusDetails(BaseModel):
    reason: str | None = None
    error: Fault | None = None


class Response(BaseModel):
    status: str | None = None
    status_details: StatusDetails | None = None
    output: list[Item] | None = None
    usage: _Usage | None = None

    def counted(self) -> Usage:
        usage = self.usage or _Usage()
        read, written = usage.input_token_details or _TokenDetails(), usage.output_token_details or _TokenDetails()
        return Usage(usage.input_tokens, usage.output_tokens, read.audio_tokens, written.reasoning_tokens)


class _SessionState(BaseModel):
    model: str | None = None


class Event(BaseModel):
    type: str
    delta: object = None
    item: Item | None = None
    response: Response | None = None
    session: _SessionState | None = None
    error: Fault | None = None
