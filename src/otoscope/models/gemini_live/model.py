"""`gemini-live:NAME`: Google's `BidiGenerateContent`. Its models only speak, so the reply is their own transcript."""

import re
from dataclasses import replace
from functools import partial

from otoscope.core.errors import OtoscopeError
from otoscope.core.request import Reply, Request
from otoscope.models.base import Identity, ModelOptions
from otoscope.models.gemini.content import declarations
from otoscope.models.gemini.errors import gemini_failure
from otoscope.models.gemini.model import GEMINI, RESERVED, generation_config, without_version
from otoscope.models.gemini_live.session import LiveSession
from otoscope.models.http.endpoint import HttpResponse
from otoscope.models.http.extra_body import OWN_FIELD, require_unreserved, with_extra
from otoscope.models.websocket.model import SocketModel
from otoscope.models.websocket.session import Json

_ROUTE = "ws/google.ai.generativelanguage.{}.GenerativeService.BidiGenerateContent"
_WHOLE_ROUTE = re.compile("/" + re.escape(_ROUTE).replace(r"\{\}", r"(\w+)"))
_RESERVED = RESERVED | {
    "setup": "write the setup's fields without it",
    "tools|realtime_?[iI]nput_?[cC]onfig|history_?[cC]onfig|output_?[aA]udio_?[tT]ranscription": OWN_FIELD,
}
_STATUSES = {
    r"exceeded your current quota|RESOURCE_EXHAUSTED|resource has been exhausted": 429,
    r"API key|unregistered caller": 403,
    r"operation was aborted": 500,
}


class GeminiLive(SocketModel):
    service = replace(GEMINI, scheme="gemini-live")
    statuses = _STATUSES

    def __init__(self, name: str, options: ModelOptions) -> None:
        require_unreserved(options.extra_body, _RESERVED)
        super().__init__(name.removeprefix("models/"), options)
        address, self._version = without_version(_WHOLE_ROUTE.sub(r"/\1", self.base_url(options)))
        self.endpoint = self.service.endpoint(options, address)
        self.url = self.endpoint.url(_ROUTE.format(self._version))

    def identity(self) -> Identity:
        return super().identity() | {"endpoint": f"{self.endpoint.address}/{self._version}", "output": "speech"}

    async def ask(self, request: Request) -> Reply:
        settings: Json = {
            "model": f"models/{self.name}",
            "generationConfig": {"responseModalities": ["AUDIO"], **generation_config(request, self.accepts)},
            "outputAudioTranscription": {},
        }
        if request.system:
            settings["systemInstruction"] = {"parts": [{"text": request.system}]}
        if request.tools:
            settings["tools"] = declarations(request.tools)
        settings = with_extra(settings, self.extra_body)
        session = partial(LiveSession, self.facts.takes_history_config)
        return await self.converse(session, request, settings, real_time=self.facts.real_time)

    def failure(self, response: HttpResponse) -> OtoscopeError:
        return gemini_failure(response, self.service.key_variable)
