"""`openai:NAME`: chat completions, from OpenAI or any server that speaks its protocol."""

import re
from dataclasses import replace
from typing import Any

from otoscope.core.request import Request
from otoscope.core.video import Video
from otoscope.models.base import Identity, ModelOptions
from otoscope.models.http.service import Service
from otoscope.models.known_limits import known_limits
from otoscope.models.openai.chat import ChatModel
from otoscope.models.openai.video import VideoContent, as_images

OPENAI = Service("openai", ("OPENAI_API_KEY",), "https://api.openai.com/v1", "OPENAI_BASE_URL")
_FIXED_TEMPERATURE = re.compile(r"o[1-9]|gpt-[5-9]")
_MOST_IMAGES = 1500


class OpenAIChat(ChatModel):
    service = OPENAI

    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__(name, options)
        needs_audio = bool(re.match(r"gpt-4o.*-audio", name))
        self.accepts = replace(known_limits(name), max_frames=_MOST_IMAGES, needs_audio=needs_audio)

    def identity(self) -> Identity:
        identity = super().identity()
        if _FIXED_TEMPERATURE.match(self.name):
            identity["temperature"] = "the server's own"
        return identity

    def settings(self, request: Request) -> dict[str, Any]:
        limit = {"max_completion_tokens": request.max_tokens}
        return limit if _FIXED_TEMPERATURE.match(self.name) else limit | {"temperature": request.temperature}

    def show(self, video: Video, *, beside_clips: bool) -> VideoContent:
        return VideoContent(as_images(video))
