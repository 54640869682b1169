"""A Realtime session in which the server ends each turn, by voice activity detection (VAD).

Such a server gives no sign that it has worked through the sound that it holds, so the sound goes in real time, as
from a caller. It is asked not to reply by itself, since it would do so at the first pause.
"""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from otoscope.core.audio import Audio
from otoscope.core.request import Message, Reply
from otoscope.media.speech import speech_end
from otoscope.models.realtime.events import Event
from otoscope.models.realtime.session import CommitSession, Streamed
from otoscope.models.websocket.session import Json

TURN_DETECTION = {"type": "server_vad", "silence_duration_ms": 900, "create_response": False}
_SETTLING, _NO_SPEECH = 1.0, 10.0
"""Seconds of silence after a clip, in which the server may yet announce a turn: a further one, or its first."""
_TURN_ENDS = (
    "input_audio_buffer.speech_stopped",
    "input_audio_buffer.committed",
    "conversation.item.input_audio_transcription.completed",
)
_EARLY = "the server replied before the user had finished, and its last reply was used"
_UNHEARD = "the server detected no speech in a clip"


class VadSession(CommitSession):
    _speaking = _early = _unheard = False
    _turns = 0
    _turn_ended = _idle = 0.0
    _outdated: Streamed | None = None
    """A response that began before the user's latest speech."""

    def steps(self, message: Message) -> list[Audio | Json]:
        """The question goes first, as a server may reply as soon as the sound ends."""
        steps = super().steps(message)
        after = max((at + 1 for at, step in enumerate(steps) if isinstance(step, Audio)), default=0)
        return [*steps[after:], *steps[:after]]

    async def exchange(self, steps: Sequence[Audio | Json], ask: Json) -> Reply:
        spoken_until = None
        for step in steps:
            self._outdate()
            await self.listen(lambda: not self._busy)
            spoken_until = await (self._speak(step) if isinstance(step, Audio) else self.add(step))
        ended = spoken_until or await self.flush()
        while not (self._current and self._current.done):
            if not self._current:
                # How long this client waited, to be sure that no more speech came, is not the server's delay.
                self._idle = time.monotonic() - self._turn_ended if spoken_until else 0
                await self.send(ask)
            await self.listen(lambda: self._speaking or (self._current and self._current.done))
            await self.play_silence(lambda: not self._busy)
        reply = self.read(ended + self._idle)
        # The server ended its last turn while the user was still speaking, or the sound was not what came last.
        timed = spoken_until is not None and self._turn_ended >= spoken_until and not self._unheard
        warnings = [warning for warning, due in ((_EARLY, self._early), (_UNHEARD, self._unheard)) if due]
        return replace(
            reply, events=reply.events if timed else None, transport="server-vad", warning="; ".join(warnings) or None
        )

    def note(self, event: Event, at: float) -> None:
        fault = event.error
        if event.type == "input_audio_buffer.speech_started":
            self._speaking, self._turns, self.heard = True, self._turns + 1, True
            self._outdate()
        elif event.type in _TURN_ENDS:
            self._speaking &= event.type not in _TURN_ENDS[:2]
            self._turn_ended = self._turn_ended if self._current else at
        elif fault and "conversation_already_has_active_response" in (fault.code, fault.type):
            self._idle = 0
        else:
            super().note(event, at)
            if event.type == "response.created" and self._speaking:
                self._outdate()

    async def _speak(self, clip: Audio) -> float:
        """Returns the time at which its speech ended."""
        turns, speech = self._turns, await asyncio.to_thread(speech_end, clip)
        started = await self.play(clip)
        await self.play_silence(partial(self._settled, turns, time.monotonic()))
        if self._turns == turns:
            self._unheard = True
            await self.send({"type": "input_audio_buffer.commit"})
        return started + speech

    def _settled(self, turns: int, since: float) -> bool:
        return not self._busy and time.monotonic() - since >= (_SETTLING if self._turns > turns else _NO_SPEECH)

    def _outdate(self) -> None:
        self._outdated = self.response
        self._early |= self.response is not None

    @property
    def _current(self) -> Streamed | None:
        return None if self.response is self._outdated else self.response

    @property
    def _busy(self) -> bool:
        return self._speaking or bool(self._outdated and self.response is self._outdated and not self._outdated.done)
