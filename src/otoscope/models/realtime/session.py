"""A Realtime session in which the client ends each turn, by `input_audio_buffer.commit`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from otoscope.core.audio import Audio
from otoscope.core.errors import TransientFailure
from otoscope.core.request import Finish, Message, MessageRole, Reply, Request, ToolCall
from otoscope.models.dialogue import text_of, turns_of
from otoscope.models.http.endpoint import Refused
from otoscope.models.realtime.events import Event, Fault, Item, Response, StatusDetails
from otoscope.models.websocket.session import Connection, FirstSeen, Json, Session

_TEXT_DELTAS = ("output_text", "output_audio_transcript", "text", "audio_transcript")
_AUDIO_DELTAS = ("output_audio", "audio")
"""With the names of the protocol's beta, which some servers still use."""
_INCOMPLETE = {"max_output_tokens": Finish.LENGTH, "content_filter": Finish.BLOCKED}
_LONGEST_ITEM = 200
"""Seconds of sound that fit in one event."""
_VAD_WAIT = 1.0
"""Seconds that a new server has to show that its VAD is on, before it is put to work on a reply."""


@dataclass
class Habits:
    """What sessions have shown of a server. Its own account of its settings cannot be trusted."""

    commits: bool | None = None
    """Whether a commit ends a turn. If not, the server does so by itself."""
    audio_items: bool = True
    """Whether earlier clips can go as items of the conversation. The last always goes through the input buffer."""


class StartAgain(Exception):
    """The server's habits prove to need another kind of session."""


@dataclass
class Streamed:
    """A response as it arrives."""

    first: FirstSeen = field(default_factory=FirstSeen)
    text: str = ""
    items: list[Item] = field(default_factory=list)
    done: Response | None = None

    def take(self, event: Event, at: float) -> None:
        _, subject, stage = [*event.type.split("."), ""][:3]
        if stage == "delta" and isinstance(event.delta, str) and event.delta:
            if subject in _TEXT_DELTAS:
                self.text += event.delta
            if subject in _AUDIO_DELTAS:
                self.first.audio = self.first.audio or at
            elif subject in (*_TEXT_DELTAS, "function_call_arguments") and event.delta.strip():
                self.first.text = self.first.text or at
        elif event.type == "response.output_item.done" and event.item:
            self.items.append(event.item)
        elif event.type == "response.done":
            self.done = event.response or Response()
            self.items = self.done.output or self.items
        if any(item.text or item.name for item in self.items):
            self.first.text = self.first.text or at


class CommitSession(Session):
    rate = 24_000
    response: Streamed | None = None
    heard = False
    """The server showed that speech reached it. A cascade does, though it counts no audio tokens."""
    _ready = _sent_sound = _sent_audio_item = False
    _unconfirmed = 0
    """Commits that the server has not confirmed."""
    _model: str | None = None

    def __init__(self, habits: Habits, connection: Connection) -> None:
        super().__init__(connection)
        self._habits = habits

    def sound_event(self, encoded: str) -> Json:
        return {"type": "input_audio_buffer.append", "audio": encoded}

    async def converse(self, request: Request, settings: Json) -> Reply:
        await self.send({"type": "session.update", "session": settings})
        await self.listen(lambda: self._ready)
        # Some servers read these only from the request for a response.
        wanted = {name: settings[name] for name in ("output_modalities", "max_output_tokens")}
        steps = [step for message in turns_of(request) for step in self.steps(message)]
        return replace(
            await self.exchange(steps, {"type": "response.create", "response": wanted}), served_by=self._model
        )

    async def exchange(self, steps: Sequence[Audio | Json], ask: Json) -> Reply:
        """`steps` are the conversation's clips and its other items, in order."""
        last = max((at for at, step in enumerate(steps) if isinstance(step, Audio)), default=None)
        ended, self._sent_sound = None, last is not None
        for at, step in enumerate(steps):
            if not isinstance(step, Audio):
                await self.add(step)
            elif at != last and self._habits.audio_items and step.seconds <= _LONGEST_ITEM:
                self._sent_audio_item = True
                await self.add(_message("user", {"type": "input_audio", "audio": await self.encoded(step)}))
            else:
                await self.play(step)
                await self.pause(0 if self._habits.commits else _VAD_WAIT)
                ended = await self.flush()
                self._unconfirmed += 1
                await self.send({"type": "input_audio_buffer.commit"})
        ended = ended or await self.flush()
        await self.send(ask)
        await self.listen(lambda: self.response and self.response.done)
        reply = self.read(ended)
        if last is not None:
            self._learn(commits=self._unconfirmed <= 0)
        return replace(reply, transport=("real-time" if self.real_time else "stream") if last is not None else None)

    def steps(self, message: Message) -> list[Audio | Json]:
        if message.role is MessageRole.TOOL:
            return [{"type": "function_call_output", "call_id": message.call_id, "output": text_of(message)}]
        kind = "input_text" if message.role is MessageRole.USER else "output_text"
        said = [
            part if isinstance(part, Audio) else _message(message.role, {"type": kind, "text": part})
            for part in message.parts
            if part != ""
        ]
        return said + [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
            for call in message.tool_calls
        ]

    async def add(self, item: Json) -> None:
        await self.send({"type": "conversation.item.create", "item": item})

    def handle(self, event: Any, at: float) -> None:
        self.note(Event.model_validate(event), at)

    def note(self, event: Event, at: float) -> None:
        match event.type:
            case "error":
                fault = event.error or Fault()
                if self._sent_audio_item and re.search(r"input_audio\b", fault.message or ""):
                    self._habits.audio_items = False
                    raise StartAgain
                raise self._refusal(fault, "the server reported an error")
            case "session.created" | "session.updated":
                self._model = (event.session and event.session.model) or self._model
                self._ready |= event.type == "session.updated"
            case "input_audio_buffer.speech_started":
                self._learn(commits=False)
            case "input_audio_buffer.committed":
                self._unconfirmed -= 1
            case "conversation.item.input_audio_transcription.completed":
                self.heard = True
            case "conversation.item.input_audio_transcription.failed":
                # Where a recogniser is the server's only ear, the reply would be to no sound at all.
                raise self._refusal(event.error or Fault(), "the server could not transcribe a turn")
            case "response.created":
                self.response = Streamed()
            case kind if kind.startswith("response."):
                self.response = self.response or Streamed()
                self.response.take(event, at)
                details = self.response.done and self.response.done.status_details
                if self._unconfirmed > 0 and details and details.reason == "turn_detected":
                    self._learn(commits=False)

    def read(self, ended: float) -> Reply:
        """The finished response, timed from `ended`."""
        assert self.response and self.response.done
        done = self.response.done
        details, items = done.status_details or StatusDetails(), self.response.items
        if done.status == "failed":
            raise self._refusal(details.error or Fault(), "the response failed")
        finish = _INCOMPLETE.get(details.reason or "") if done.status == "incomplete" else None
        if done.status != "completed" and not finish:
            ending = self.endpoint.redact(" ".join(filter(None, (done.status or "no status", details.reason))))
            raise TransientFailure(f"the response did not finish ({ending[:80]})")
        usage = done.counted()
        reply = Reply(
            "\n".join(filter(None, (item.text for item in items))) or self.response.text,
            finish or Finish.STOP,
            usage=replace(usage, audio_tokens=usage.audio_tokens or None) if self.heard else usage,
            tool_calls=tuple(
                ToolCall(item.name or "", item.arguments or "{}", item.call_id)
                for item in items
                if item.type == "function_call"
            ),
            events=self.response.first.since(ended),
        )
        if self.response.first.audio and not (finish or reply.text or reply.tool_calls):
            raise TransientFailure("the server spoke, and sent no transcript of it")
        return reply

    def _learn(self, *, commits: bool) -> None:
        if commits:
            self._habits.commits = self._habits.commits is not False
        elif self._habits.commits or not self._sent_sound:
            # To change now would mix two kinds of time in one run.
            raise TransientFailure("the server did not leave it to Otoscope to end the turn")
        else:
            self._habits.commits = False
            raise StartAgain

    def _refusal(self, fault: Fault, label: str) -> Refused:
        words = {"message": fault.message or fault.code or fault.type}
        return Refused(self.endpoint.reported(fault.status, fault.model_dump() | words, label))


def _message(role: str, content: Json) -> Json:
    return {"type": "message", "role": role, "content": [content]}
