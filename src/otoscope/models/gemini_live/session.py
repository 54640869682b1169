"""A Gemini Live session: all that comes before the last clip is given as history, and that clip is streamed."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from otoscope.core.audio import RATE, Audio
from otoscope.core.errors import CallFailed, TransientFailure
from otoscope.core.request import Finish, MessageRole, Part, Reply, Request, ToolCall, Usage
from otoscope.models.dialogue import text_of, turns_of
from otoscope.models.gemini.content import contents
from otoscope.models.gemini_live.messages import ServerContent, ServerMessage
from otoscope.models.http.endpoint import Refused
from otoscope.models.tools import malformed_call
from otoscope.models.websocket.session import Connection, FirstSeen, Json, Session

_LINGER = 0.3
"""Seconds of quiet after which no more is expected. The transcript's end, and further calls, may come late."""
_PCM = f"audio/pcm;rate={RATE}"
_BLOCKED = re.compile("PROHIBITED|SAFETY|BLOCKLIST|REJECTED|UNSAFE|^(INPUT|GENERATED)_")


@dataclass
class _Streamed:
    first: FirstSeen = field(default_factory=FirstSeen)
    transcript: str = ""
    text: str = ""
    thinking: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    usage: Usage = Usage()
    reason: str = ""
    done: bool = False

    def take(self, content: ServerContent, at: float) -> None:
        self.transcript += (content.output_transcription and content.output_transcription.text) or ""
        for part in (content.model_turn and content.model_turn.parts) or ():
            if part.thought:
                self.thinking += part.text or ""
            elif part.text:
                self.text += part.text
            elif part.inline_data and part.inline_data.get("data"):
                self.first.audio = self.first.audio or at
        if content.turn_complete and self.transcript:
            self.transcript += " "
        self.reason = content.turn_complete_reason or self.reason
        self.done |= content.ends_reply

    @property
    def words(self) -> str:
        return (self.transcript or self.text).strip()


class LiveSession(Session):
    rate = RATE
    _ready = False

    def __init__(self, announces_history: bool, connection: Connection) -> None:
        super().__init__(connection)
        self._announces_history, self._reply = announces_history, _Streamed()

    def sound_event(self, encoded: str) -> Json:
        return {"realtimeInput": {"audio": {"data": encoded, "mimeType": _PCM}}}

    async def converse(self, request: Request, settings: Json) -> Reply:
        *history, last = turns_of(request)
        if last.role is not MessageRole.USER:
            raise CallFailed("Gemini Live replies only to a turn of the user's; end the dialogue with one")
        clips = {at: part for at, part in enumerate(last.parts) if isinstance(part, Audio)}
        if clips:
            # Streamed text and sound keep no order, and the text may start a reply of its own.
            beside = tuple(part for at, part in enumerate(last.parts) if at != max(clips))
            history += [replace(last, parts=beside)] if beside else []
            settings = settings | {"realtimeInputConfig": {"automaticActivityDetection": {"disabled": True}}}
        if history and self._announces_history:
            settings = settings | {"historyConfig": {"initialHistoryInClientContent": True}}
        await self.send({"setup": settings})
        await self.listen(lambda: self._ready)
        if history:
            sounds = {
                part: await self.encoded(part) for turn in history for part in turn.parts if isinstance(part, Audio)
            }

            def part_of(part: Part) -> Json:
                if isinstance(part, Audio):
                    return {"inlineData": {"mimeType": _PCM, "data": sounds[part]}}
                return {"text": part}

            # A history that was not announced would be answered if it were complete.
            turns = {"turns": contents(history, part_of), "turnComplete": self._announces_history}
            await self.send({"clientContent": turns})
        if clips:
            await self.send({"realtimeInput": {"activityStart": {}}})
            await self.play(clips[max(clips)])
        ended = await self.flush()
        if self._reply.done or self._reply.calls or self._reply.first != FirstSeen():
            raise TransientFailure("the server replied before the user had finished")
        await self.send({"realtimeInput": {"activityEnd": {}} if clips else {"text": text_of(last)}})
        await self._await_reply()
        transport = ("real-time" if self.real_time else "stream") if request.audio else None
        return replace(self._finished(request.max_tokens), events=self._reply.first.since(ended), transport=transport)

    def handle(self, event: Any, at: float) -> None:
        message, reply = ServerMessage.model_validate(event), self._reply
        if message.error:
            status = code if isinstance(code := message.error.get("code"), int) and 400 <= code < 600 else 500
            raise Refused(self.endpoint.reported(status, message.error, "the server reported an error"))
        if message.tool_call_cancellation or (message.server_content and message.server_content.interrupted):
            reply.reason, reply.done = "INTERRUPTED", True
        self._ready |= message.setup_complete is not None
        if message.server_content:
            reply.take(message.server_content, at)
        if message.tool_call:
            reply.calls += [call.read() for call in message.tool_call.function_calls]
        if message.usage_metadata:
            reply.usage = message.usage_metadata.counted()
        if reply.words or reply.calls:
            reply.first.text = reply.first.text or at

    async def _await_reply(self) -> None:
        """A call is the reply. It is not answered, so the server completes no turn after it."""
        reply, seen = self._reply, None
        await self.listen(lambda: reply.done or reply.calls)
        while seen != (seen := (reply.transcript, len(reply.calls))):
            # A server may hang up once its turn is complete.
            with suppress(*(Refused, TransientFailure) if reply.done else ()):
                await self.listen(seconds=_LINGER)

    def _finished(self, max_tokens: int) -> Reply:
        streamed = self._reply
        reason = self.endpoint.redact(streamed.reason).removeprefix("TURN_COMPLETE_REASON_UNSPECIFIED")[:60]
        reply = Reply(
            streamed.words, thinking=streamed.thinking, usage=streamed.usage, tool_calls=tuple(streamed.calls)
        )
        if reason == "INTERRUPTED":
            raise TransientFailure("the server interrupted its reply")
        if _BLOCKED.search(reason):
            return replace(reply, finish=Finish.BLOCKED, warning=f"Gemini blocked a request or its reply ({reason})")
        if reason == "MALFORMED_FUNCTION_CALL":
            return replace(reply, tool_calls=(*reply.tool_calls, malformed_call(reason)))
        if streamed.first.audio and not (reply.text or reply.tool_calls):
            raise TransientFailure("the server spoke, and sent no transcript of it")
        # The protocol gives no reason for a reply that ran out of tokens.
        finish = Finish.LENGTH if (streamed.usage.output_tokens or 0) >= max_tokens else Finish.STOP
        return replace(reply, finish=finish, warning=f"Gemini ended a reply with '{reason}'" if reason else None)
