"""`openai:NAME`: chat completions, from OpenAI or any server that speaks its protocol."""

from typing import Any

from otoscope.core.request import Request
from otoscope.core.video import Video
from otoscope.models.base import Identity
from otoscope.models.http.service import Service
from otoscope.models.openai.chat import ChatModel
from otoscope.models.openai.video import VideoContent, as_images

OPENAI = Service("openai", ("OPENAI_API_KEY",), "https://api.openai.com/v1", "OPENAI_BASE_URL")


class OpenAIChat(ChatModel):
    service = OPENAI

    def identity(self) -> Identity:
        identity = super().identity()
        if not self.accepts.takes_temperature:
            identity["temperature"] = "the server's own"
        return identity

    def settings(self, request: Request) -> dict[str, Any]:
        return {"max_completion_tokens": request.max_tokens, "temperature": request.temperature}

    def show(self, video: Video, *, beside_clips: bool) -> VideoContent:
        return VideoContent(as_images(video))
