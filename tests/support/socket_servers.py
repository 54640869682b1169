"""Strict stand-ins for OpenAI Realtime and Gemini Live. Events in both directions must fit the vendors' SDK types.

The SDKs take a second each to import, so that waits until a server starts.
"""

import asyncio
import base64
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from aiohttp import web
from pydantic import BaseModel, TypeAdapter

from support.server import Malformed, demand, from_base64

SOUND = base64.b64encode(bytes(480)).decode()


@dataclass
class Heard:
    """A session, as the model behind the server would see it."""

    request: web.Request
    socket: web.WebSocketResponse
    settings: dict = field(default_factory=dict)
    turns: list = field(default_factory=list)
    """Pairs of a role and a text, an array of samples, or a call or its result."""
    buffer: bytes = b""

    @property
    def text(self):
        return "\n".join(part for _, part in self.turns if isinstance(part, str))

    @property
    def audio(self):
        return [part for _, part in self.turns if isinstance(part, np.ndarray)]

    def end_turn(self):
        self.turns.append(("user", np.frombuffer(self.buffer, "<i2")))
        self.buffer = b""


@dataclass
class Close:
    """In a script. Without a code, the connection is cut."""

    code: int | None = None
    reason: str = ""


class SocketServer:
    """`answer(heard)` returns the reply's text, or a script: events, seconds to wait, and `Close`."""

    def __init__(self, answer=lambda heard: "yes"):
        self.answer, self.rejected, self.sessions = answer, [], []
        self.refuse = lambda request: None
        """Gives an HTTP response in place of the upgrade."""
        self.reading_time = 0
        """Seconds that each event takes to arrive."""
        self.types()
        self._loop, app = asyncio.new_event_loop(), web.Application()
        app.router.add_get("/{path:.*}", self._serve)
        self._runner = web.AppRunner(app, shutdown_timeout=0.05)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def close(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _serve(self, request):
        if (refusal := self.refuse(request)) is not None:
            return refusal
        self.sessions.append(heard := Heard(request, web.WebSocketResponse(max_msg_size=15 * 2**20)))
        await heard.socket.prepare(request)
        with suppress(ConnectionError):
            try:
                await self.greet(heard)
                async for message in heard.socket:
                    await asyncio.sleep(self.reading_time)
                    await self.handle(heard, json.loads(message.data))
            except (Malformed, KeyError, TypeError, ValueError) as fault:
                self.rejected.append(repr(fault))
                await heard.socket.close(code=1007, message=b"malformed")
        return heard.socket

    async def respond(self, heard):
        script = self.answer(heard)
        await self.perform(heard, self.saying(script) if isinstance(script, str) else script)

    async def perform(self, heard, script):
        for step in script:
            if isinstance(step, Close) and step.code:
                await heard.socket.close(code=step.code, message=step.reason.encode())
            elif isinstance(step, Close):
                heard.request.transport.close()
            elif isinstance(step, dict):
                await self.send(heard, step)
            else:
                await (heard.socket.send_str(step) if isinstance(step, str) else asyncio.sleep(step))


def _no_unknown_fields(value):
    """OpenAI's types let any field through, which its server does not."""
    if isinstance(value, BaseModel):
        demand(not value.model_extra, f"unknown fields {value.model_extra}")
        value = [each for _, each in value]
    for each in value if isinstance(value, list) else ():
        _no_unknown_fields(each)


def delta(piece, kind="output_text"):
    place = {"response_id": "resp", "item_id": "item", "output_index": 0, "content_index": 0, "call_id": "call"}
    return {"type": f"response.{kind}.delta", "delta": piece, **place}


def done(*output, status="completed", **details):
    """An output is a text or a whole item."""
    message = {"type": "message", "role": "assistant"}
    items = [
        message | {"content": [{"type": "output_text", "text": each}]} if isinstance(each, str) else each
        for each in output
    ]
    usage = {"input_tokens": 30, "output_tokens": 2, "input_token_details": {"audio_tokens": 10}}
    response = {"status": status, "status_details": details, "output": items, "usage": usage}
    return {"type": "response.done", "response": response}


def fault(code, message="no", kind="invalid_request_error"):
    return {"type": "error", "error": {"type": kind, "code": code, "message": message}}


CREATED = {"type": "response.created", "response": {"status": "in_progress"}}


class RealtimeServer(SocketServer):
    """It ends a turn at a commit, and at nothing else."""

    takes_audio_items = True

    @staticmethod
    @cache
    def types():
        from openai.types.realtime import RealtimeClientEvent, RealtimeServerEvent

        return TypeAdapter(RealtimeClientEvent), TypeAdapter(RealtimeServerEvent)

    def saying(self, text):
        return [CREATED, delta(text[:3]), delta(text[3:]), done(text)]

    async def send(self, heard, event):
        self.types()[1].validate_python(event := {"event_id": "event", **event})
        await heard.socket.send_json(event)

    async def greet(self, heard):
        demand(heard.request.path == "/v1/realtime", "no such route")
        session = {"type": "realtime", "model": heard.request.query["model"] + "-001"}
        await self.send(heard, {"type": "session.created", "session": session})

    async def handle(self, heard, event):
        _no_unknown_fields(self.types()[0].validate_python(event, strict=True))
        demand(heard.settings or event["type"] == "session.update", "the session is not set up")
        match event["type"]:
            case "session.update":
                heard.settings = session = event["session"]
                demand(session["instructions"] and session["truncation"] == "disabled", "the server's defaults apply")
                demand(session["audio"]["input"]["format"] == {"type": "audio/pcm", "rate": 24000}, "bad format")
                demand(session["max_output_tokens"] == "inf" or session["max_output_tokens"] <= 4096, "bad limit")
                demand(not any("." in tool["name"] for tool in session.get("tools", ())), "a dot in a tool's name")
                await self.send(heard, {"type": "session.updated", "session": session})
            case "input_audio_buffer.append":
                await self.append(heard, from_base64(event["audio"]))
            case "input_audio_buffer.commit":
                await self.commit(heard)
            case "conversation.item.create":
                await self._add(heard, event["item"])
            case other:
                demand(other == "response.create", f"unexpected {other}")
                await self.respond(heard)

    async def append(self, heard, sound):
        heard.buffer += sound

    async def commit(self, heard):
        demand(heard.settings["audio"]["input"]["turn_detection"] is None, "VAD is on")
        demand(len(heard.buffer) >= 4800, "under 100 ms of sound")
        heard.end_turn()
        await self.send(heard, {"type": "input_audio_buffer.committed", "item_id": "item"})

    async def _add(self, heard, item):
        if item["type"] == "function_call_output":
            calls = [part["call_id"] for role, part in heard.turns if role == "function_call"]
            demand(item["call_id"] in calls, "a result of no call")
        if item["type"] != "message":
            heard.turns.append((item["type"], item))
        for part in item.get("content", ()):
            if part["type"] != "input_audio":
                heard.turns.append((item["role"], part["text"]))
            elif self.takes_audio_items:
                heard.turns.append((item["role"], np.frombuffer(from_base64(part["audio"]), "<i2")))
            else:
                await self.send(heard, fault(None, "content of type input_audio is not supported"))


class VadServer(RealtimeServer):
    """As speech-to-speech does, it ignores commits and audio items, and keeps its VAD on."""

    eager = False
    """It replies to every turn, though it is told not to."""

    async def append(self, heard, sound):
        if heard.buffer or any(sound):
            if not heard.buffer:
                started = {"type": "input_audio_buffer.speech_started", "audio_start_ms": 0, "item_id": "item"}
                await self.send(heard, started)
            heard.buffer += sound
        detection = heard.settings["audio"]["input"]["turn_detection"] or {}
        if len(heard.buffer) - len(heard.buffer.rstrip(b"\0")) >= 48 * 200:
            heard.buffer = heard.buffer[: len(heard.buffer.rstrip(b"\0")) // 2 * 2]
            heard.end_turn()
            await self.send(heard, {"type": "input_audio_buffer.speech_stopped", "audio_end_ms": 0, "item_id": "item"})
            await self.send(heard, {"type": "input_audio_buffer.committed", "item_id": "item"})
            if self.eager or detection.get("create_response", True):
                await self.respond(heard)

    async def commit(self, heard):
        pass

    async def _add(self, heard, item):
        if all(part["type"] != "input_audio" for part in item.get("content", ())):
            await super()._add(heard, item)


def content(**fields):
    return {"serverContent": fields}


def transcript(text):
    return content(outputTranscription={"text": text})


SPOKEN = content(modelTurn={"parts": [{"inlineData": {"mimeType": "audio/pcm;rate=24000", "data": SOUND}}]})
COMPLETE = content(turnComplete=True) | {
    "usageMetadata": {
        "promptTokenCount": 30,
        "responseTokenCount": 2,
        "promptTokensDetails": [{"modality": "AUDIO", "tokenCount": 10}],
    }
}


class LiveServer(SocketServer):
    """With the rules of Gemini 3.1: no text output, and `clientContent` only as the opening history."""

    @staticmethod
    @cache
    def types():
        from google.genai.types import LiveClientMessage, LiveClientSetup, LiveServerMessage, RealtimeInputConfig

        class Setup(LiveClientSetup):
            """The SDK sends this field in the setup, though its type of the setup lacks it."""

            realtime_input_config: RealtimeInputConfig | None = None

        class ClientMessage(LiveClientMessage):
            setup: Setup | None = None

        return ClientMessage, LiveServerMessage

    def saying(self, text):
        return [SPOKEN, transcript(text[:3]), transcript(text[3:]), COMPLETE]

    async def send(self, heard, event):
        self.types()[1].model_validate_json(text := json.dumps(event))
        await heard.socket.send_bytes(text.encode())

    async def greet(self, heard):
        route = "/ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent"
        demand(heard.request.path == route and "Authorization" not in heard.request.headers, "bad route or header")
        heard.awaits_history = heard.active = False

    async def handle(self, heard, event):
        self.types()[0].model_validate_json(json.dumps(event))
        ((kind, body),) = event.items()
        demand((kind == "setup") != bool(heard.settings), "one setup comes first")
        if "gemini-2" in heard.settings.get("model", ""):
            demand("historyConfig" not in heard.settings and not body.get("turnComplete"), "it would reply now")
        else:
            demand((kind == "clientContent") == heard.awaits_history, "history comes next, if it was announced")
        if kind == "setup":
            heard.settings, heard.awaits_history = body, "historyConfig" in body
            demand(body["generationConfig"]["responseModalities"] == ["AUDIO"], "it only speaks")
            demand(body["model"].startswith("models/") and body["outputAudioTranscription"] == {}, "bad setup")
            await self.send(heard, {"setupComplete": {}})
        elif kind == "clientContent":
            heard.awaits_history = not body["turnComplete"]
            heard.turns += [(turn["role"], self._read(part)) for turn in body["turns"] for part in turn["parts"]]
        else:
            await self._stream(heard, *body.popitem())

    async def _stream(self, heard, kind, value):
        demand(heard.active == (kind in ("audio", "activityEnd")), f"{kind} is out of place")
        if kind == "activityStart":
            heard.active = heard.settings["realtimeInputConfig"]["automaticActivityDetection"]["disabled"]
        elif kind == "audio":
            heard.buffer += self._read({"inlineData": value}).tobytes()
        else:
            heard.turns.append(("user", value)) if kind == "text" else heard.end_turn()
            await self.respond(heard)

    def _read(self, part):
        if sound := part.get("inlineData"):
            demand(sound["mimeType"] == "audio/pcm;rate=16000", "bad format")
            return np.frombuffer(from_base64(sound["data"]), "<i2")
        return part.get("text", part)
