"""`realtime:NAME`: OpenAI's Realtime API, or any server that speaks its protocol."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from yarl import URL

from otoscope.core.errors import InputError, OtoscopeError, RateLimited
from otoscope.core.request import Reply, Request
from otoscope.models.base import Identity, ModelOptions
from otoscope.models.http.endpoint import HttpResponse
from otoscope.models.http.errors import failure
from otoscope.models.http.extra_body import OWN_FIELD, require_unreserved, with_extra
from otoscope.models.openai.hosted import OPENAI
from otoscope.models.realtime.session import CommitSession, Habits, StartAgain
from otoscope.models.realtime.vad_session import TURN_DETECTION, VadSession
from otoscope.models.tools import function_of
from otoscope.models.websocket.model import SocketModel
from otoscope.models.websocket.session import Json

_INSTRUCTIONS = "You are a helpful assistant."
"""Given none, OpenAI adds its own, which ask for a lively manner."""
_MOST_TOKENS = 4096
"""The highest limit that the protocol has, short of none."""
_RESERVED = {
    r"type|model|tools|truncation|audio$|audio\.input$|audio\.input\.format": OWN_FIELD,
    "session": "write the session's fields without it",
    "instructions": "use --system",
    "max_output_tokens": "use --max-tokens",
}
_STATUSES = {r"(invalid|incorrect).api.key": 401, "model_not_found": 404, "rate.limit": 429}


class Realtime(SocketModel):
    service = replace(OPENAI, scheme="realtime")
    statuses = _STATUSES

    def __init__(self, name: str, options: ModelOptions) -> None:
        if name.startswith("gpt-live"):
            raise InputError(f"{name} does not speak the Realtime protocol; choose a gpt-realtime model")
        require_unreserved(options.extra_body, _RESERVED)
        super().__init__(name, options)
        base_url = re.sub(r"(?<!/)/realtime/*(?=\?|$)", "", self.base_url(options), count=1)
        self.endpoint = self.service.endpoint(options, re.sub(r"^(\w+://[^/?]+)/*(?=\?|$)", r"\1/v1", base_url))
        self.url = str(URL(self.endpoint.url("realtime")).update_query(model=name))
        self._speaks = self.extra_body.get("output_modalities", ["text"]) != ["text"]
        # Speech is counted in output tokens, and needs as much more room as thinking does.
        self.accepts = replace(self.accepts, thinks=self.accepts.thinks or self._speaks)
        own_detection = self.extra_body.get("audio", {}).get("input", {}).get("turn_detection")
        if not isinstance(own_detection, dict | None):
            raise InputError("--extra-body: write audio.input.turn_detection as an object")
        self._habits = Habits(commits=None if own_detection is None else False)

    def identity(self) -> Identity:
        return super().identity() | {"output": "speech" if self._speaks else "text", "instructions": _INSTRUCTIONS}

    async def ask(self, request: Request) -> Reply:
        while True:
            vad = self._habits.commits is False and bool(request.audio)
            session, settings = (
                partial(VadSession if vad else CommitSession, self._habits),
                self._settings(request, vad),
            )
            with suppress(StartAgain):
                return await self.converse(session, request, settings, real_time=vad or self.facts.real_time)

    def failure(self, response: HttpResponse) -> OtoscopeError:
        error = failure(response, self.service.key_variable)
        # An event has no headers, so the wait is in its words.
        if isinstance(error, RateLimited) and (wait := re.search(r"again in (\d+(?:\.\d+)?)(m?s)", response.text)):
            error.retry_after = error.retry_after or float(wait[1]) / (1000 if wait[2] == "ms" else 1)
        return error

    def _settings(self, request: Request, vad: bool) -> Json:
        sound: Json = {"format": {"type": "audio/pcm", "rate": CommitSession.rate}, "turn_detection": None}
        settings: Json = {
            "type": "realtime",
            "instructions": request.system or _INSTRUCTIONS,
            "output_modalities": ["text"],
            "max_output_tokens": request.max_tokens if request.max_tokens <= _MOST_TOKENS else "inf",
            "truncation": "disabled",
            "audio": {"input": sound},
        }
        if request.tools:
            settings["tools"] = [{"type": "function", **function_of(tool)} for tool in request.tools]
        settings = with_extra(settings, self.extra_body)
        if vad:
            own = settings["audio"]["input"]["turn_detection"] or {}
            usual = TURN_DETECTION if own.get("type", "server_vad") == "server_vad" else {"create_response": False}
            settings["audio"]["input"]["turn_detection"] = usual | own
        return settings
