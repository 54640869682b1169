"""What a Gemini Live server sends, as far as it is read."""

from typing import Any

from otoscope.models.gemini.reply import CamelCaseModel, Content, ContentPart, FunctionCall, UsageMetadata


class ServerContent(CamelCaseModel):
    model_turn: Content | None = None
    output_transcription: ContentPart | None = None
    interrupted: bool | None = None
    turn_complete: bool | None = None
    turn_complete_reason: str | None = None
    interaction_status: str | None = None

    @property
    def ends_reply(self) -> bool:
        """A model that works in the background completes several turns, and says when it has finished."""
        if self.interaction_status in (None, "INTERACTION_STATUS_UNSPECIFIED"):
            return bool(self.turn_complete)
        return self.interaction_status in ("IDLE", "REQUIRES_ACTION")


class _ToolCall(CamelCaseModel):
    function_calls: tuple[FunctionCall, ...] = ()


class ServerMessage(CamelCaseModel):
    setup_complete: object = None
    server_content: ServerContent | None = None
    tool_call: _ToolCall | None = None
    tool_call_cancellation: object = None
    usage_metadata: UsageMetadata | None = None
    error: dict[str, Any] | None = None
