"""`vllm:NAME`: chat completions from vLLM, vllm-omni or llama.cpp."""

import os
from typing import Any

from otoscope.core.errors import InputError
from otoscope.core.request import Request
from otoscope.models.base import Identity, ModelOptions
from otoscope.models.chat import ChatModel
from otoscope.models.known_limits import known_limits
from otoscope.models.service import Service

VLLM = Service("vllm", ("VLLM_API_KEY", "OPENAI_API_KEY"))
_LONGEST_CLIP = "VLLM_MAX_AUDIO_DECODE_DURATION_S"

# The server takes whatever is left out from the checkpoint's generation config, and a repetition penalty
# changes even a greedy reply.
_PLAIN_SAMPLING = {
    "top_p": 1.0,
    "top_k": -1,
    "min_p": 0.0,
    "repetition_penalty": 1.0,
    "presence_penalty": 0.0,
    "frequency_penalty": 0.0,
}


class VllmChat(ChatModel):
    service = VLLM
    takes_flac = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__(name, options)
        self.accepts = known_limits(name, within=longest_clip())

    def identity(self) -> Identity:
        return super().identity() | _PLAIN_SAMPLING

    def settings(self, request: Request) -> dict[str, Any]:
        # `max_tokens` is the one name that all three servers read.
        return {"max_tokens": request.max_tokens, "temperature": request.temperature, **_PLAIN_SAMPLING}


def longest_clip() -> int:
    """The seconds that vLLM decodes. The variable that raises its limit raises ours."""
    seconds = os.environ.get(_LONGEST_CLIP, "").strip() or "600"
    if not seconds.isdecimal() or int(seconds) == 0:
        raise InputError(f"{_LONGEST_CLIP} is '{seconds}'; set it to a whole number of seconds above 0")
    return int(seconds)
