"""`vllm:NAME`: chat completions from vLLM, vllm-omni or llama.cpp."""

import os
from typing import Any

from otoscope.core.errors import CallFailed, InputError
from otoscope.core.request import Request
from otoscope.core.video import Video
from otoscope.models.base import Identity, ModelOptions
from otoscope.models.http.endpoint import HttpResponse
from otoscope.models.http.service import Service
from otoscope.models.openai.chat import ChatModel
from otoscope.models.openai.video import VideoContent, as_file
from otoscope.storage.files import digest_of

VLLM = Service("vllm", ("VLLM_API_KEY",))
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
    asks_for_parallel_calls = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__(name, options)
        self.accepts = self.facts.capabilities(within=longest_clip())

    def identity(self) -> Identity:
        sent = {name: self.extra_body.get(name, plain) for name, plain in _PLAIN_SAMPLING.items()}
        return super().identity() | {name: value for name, value in sent.items() if isinstance(value, int | float)}

    def settings(self, request: Request) -> dict[str, Any]:
        # `max_tokens` is the one name that all three servers read.
        return {"max_tokens": request.max_tokens, "temperature": request.temperature, **_PLAIN_SAMPLING}

    def show(self, video: Video, *, beside_clips: bool) -> VideoContent:
        # The default loader keeps 32 frames, and those that vLLM picks for some models ignore `num_frames`.
        loader = {"video_backend": "opencv", "num_frames": len(video.frames), "fps": -1}
        # Qwen's omni processors place frames in time by this rate alone, whatever the file says.
        processor = {"fps": video.fps, "do_sample_frames": False}
        settings = {"media_io_kwargs": {"video": loader}, "mm_processor_kwargs": processor}
        if not (video.sound and self.facts.hears_video_track):
            return VideoContent(as_file(video, self.cache, track_is_heard=False), settings)
        if beside_clips:
            warning = "with voice samples, vLLM cannot interleave a video's audio, so it was sent after the frames"
            return VideoContent(as_file(video, self.cache, track_is_heard=False), settings, warning)
        settings["mm_processor_kwargs"] = processor | {"use_audio_in_video": True}
        # The server caches picture and sound apart, and fails on a new picture whose sound it has met, as after
        # a mask. An id stands for both, and this one is as safe as the server's own hash.
        return VideoContent(as_file(video, self.cache, track_is_heard=True, uuid=digest_of(video.key)), settings)

    def check_viewer(self, response: HttpResponse) -> None:
        # Builds that take a video file answer as if all were well, though they read none of the settings above.
        if response.headers.get("server") == "llama.cpp":
            raise CallFailed(f"llama.cpp ignores the rate and audio settings of a video; use openai:{self.name}")


def longest_clip() -> int:
    """The seconds that vLLM decodes. The variable that raises its limit raises ours."""
    seconds = os.environ.get(_LONGEST_CLIP, "").strip() or "600"
    if not seconds.isdecimal() or int(seconds) == 0:
        raise InputError(f"{_LONGEST_CLIP} is '{seconds}'; set it to a whole number of seconds above 0")
    return int(seconds)
