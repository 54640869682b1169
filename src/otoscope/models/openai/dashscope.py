"""`dashscope:NAME`: Qwen models on Alibaba Cloud Model Studio, in its compatible mode."""

import re
from dataclasses import replace
from typing import Any

from otoscope.core.errors import CallFailed, OtoscopeError, RateLimited, RunStopped
from otoscope.core.request import Finish, Reply, Request
from otoscope.core.video import Video
from otoscope.models.http.endpoint import HttpResponse
from otoscope.models.http.errors import describe, error_codes, failure
from otoscope.models.http.service import Service
from otoscope.models.openai.chat import ChatModel
from otoscope.models.openai.completion import read_stream
from otoscope.models.openai.dashscope_video import fitted, sampling_rate
from otoscope.models.openai.video import VideoContent, as_file

# Codes come as `DataInspectionFailed` or as `data_inspection_failed`.
_INSPECTION = re.compile("data_?inspection_?failed", re.I)
_UNPAID = re.compile("arrearage|bill_?overdue|not_?purchased|free_?tier_?only|free allocated quota", re.I)
_THROTTLED = re.compile("throttling|insufficient_quota|limit_requests|limit_burst_rate", re.I)
_REJECTED = re.compile("invalid_?(parameter|request)", re.I)


class DashScopeChat(ChatModel):
    service = Service("dashscope", ("DASHSCOPE_API_KEY",), "https://dashscope.aliyuncs.com/compatible-mode/v1")
    inline_limit: int | None = 10**7
    takes_flac = True
    asks_for_parallel_calls = True
    data_prefix = "data:;base64,"

    def settings(self, request: Request) -> dict[str, Any]:
        return {
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            # The omni models answer in no other way.
            "stream": True,
            "stream_options": {"include_usage": True},
        }

    def show(self, video: Video, *, beside_clips: bool) -> VideoContent:
        if beside_clips and not self.facts.takes_clips_beside_video:
            raise CallFailed(f"{self.name} takes no voice samples beside a video; use a model from Qwen3.5-Omni on")
        video = fitted(video, self.accepts.max_video_seconds)
        return VideoContent(
            as_file(video, self.cache, track_is_heard=self.facts.hears_video_track, fps=sampling_rate(video))
        )

    def read(self, response: HttpResponse) -> Reply:
        found = read_stream(response)
        if isinstance(found, Reply):
            return self.endpoint.redact.joined(found)
        # A file that the inspection could not read was not judged, so it is no refusal.
        if _INSPECTION.search(error_codes(found)) and not re.search("media (format|resource)", describe(found)):
            return Reply("", Finish.BLOCKED, warning=describe(found))
        raise self._failure(found)

    def _failure(self, response: HttpResponse) -> OtoscopeError:
        codes, message = error_codes(response), describe(response)
        if _UNPAID.search(f"{codes} {message}"):
            return RunStopped(f"the account is in arrears or its quota is spent ({message})")
        # Here `insufficient_quota` is the limit of tokens a minute, though its words are OpenAI's for a spent quota.
        if response.status in (200, 429) and _THROTTLED.search(codes):
            return RateLimited(message, retry_after=response.retry_after)
        if response.status == 200 and _REJECTED.search(codes):
            response = replace(response, status=400)
        return failure(response, self.service.key_variable)
