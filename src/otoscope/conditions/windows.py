"""Getting an answer about sound, video or text of any length.

What fits is shown whole. What does not is split, each part is asked for what bears on the question, and
the question is answered from those notes.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from otoscope.conditions.gather import all_of
from otoscope.conditions.media_input import MediaInput
from otoscope.conditions.overflow import first_then_rest, passage_parts, shorter_window
from otoscope.conditions.recognition import recognise_turns
from otoscope.conditions.state import FailedAfterRecognition, TaskOutput, TaskState
from otoscope.conditions.text_input import TextInput, as_text_input
from otoscope.core.audio import Audio
from otoscope.core.errors import CallFailed, NeedsAudio, TooLong
from otoscope.core.request import Finish, Part, Reply, Request, Role
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.scoring.text.thinking import without_thinking

_Note = tuple[Span | None, str]
_Exchange = tuple[Request, Reply]


async def respond(state: TaskState, samples: Sequence[Part], material: MediaInput | TextInput | None) -> TaskOutput:
    """`samples` are the voice samples, which go before every part of the material."""
    return await _Asking(state, samples).about(material)


class _NoNote(Exception):
    """The model declined a part, thought until its tokens ran out, or noted nothing at all. That is its reply."""

    def __init__(self, request: Request, reply: Reply) -> None:
        self.request, self.reply = request, reply


class _Asking:
    """The requests that lead to one response."""

    def __init__(self, state: TaskState, samples: Sequence[Part]) -> None:
        self._state, self._samples = state, samples
        self._heard: str | None = None
        self._windows = 0
        self._warnings: list[str] = []
        self._note_requests: list[Request] = []

    async def about(self, material: MediaInput | TextInput | None) -> TaskOutput:
        state, self._heard = self._state, None if material is None else material.heard
        try:
            if not isinstance(material, MediaInput):
                role = Role.LISTENER if self._other_sound else Role.READER
                request, reply = await self._from_text(role, self._samples, material)
            elif state.setup.cascade and material.sound:
                request, reply = await self._through_cascade(material)
            else:
                request, reply = await self._from_media(material)
        except _NoNote as stop:
            request, reply = stop.request, stop.reply
        except CallFailed as failure:
            if self._heard is None:
                raise
            raise FailedAfterRecognition(failure, self._heard) from failure
        warnings = (*self._warnings, *["the recogniser found no speech"] * (self._heard == ""))
        return TaskOutput(request, reply, state.media.seconds, state.stretch, self._heard, self._windows, (), warnings)

    @property
    def _other_sound(self) -> list[Audio]:
        """What a request holds beside the recording: voice samples, and a dialogue's earlier turns."""
        earlier = (part for message in self._state.history for part in message.parts)
        return [part for part in (*self._samples, *earlier) if isinstance(part, Audio)]

    async def _through_cascade(self, media: MediaInput) -> _Exchange:
        state, samples = self._state, self._samples
        parts = await self._split(media, state.setup.max_audio_seconds)
        recogniser, timed = state.recogniser(Role.CASCADE_RECOGNISER), bool(state.clock)
        heard = await all_of(recognise_turns(recogniser, part.sound, timed=timed) for part in parts if part.sound)
        self._heard = " ".join(filter(None, (transcript.words for transcript in heard)))
        texts = [as_text_input(transcript, state.wording, state.clock) for transcript in heard]
        if len(parts) == 1:
            return await self._from_text(Role.READER, samples, texts[0])
        found = await all_of(
            self._notes_on_text(Role.READER, samples, text, part.span) for text, part in zip(texts, parts, strict=True)
        )
        return await self._from_text(Role.READER, samples, self._as_notes(list(chain(*found))))

    async def _from_media(self, media: MediaInput) -> _Exchange:
        state, samples = self._state, self._samples
        setup, role = state.setup, state.setup.viewer
        lead = [*samples, state.wording.recording] if samples else []
        limit = media.limit(setup, beside=sum(part.seconds for part in self._other_sound))
        while True:
            parts = await self._split(media, limit)
            try:
                if len(parts) == 1:
                    return await state.put(role, [*lead, *media.parts(setup), state.question])
                shown = [
                    [*lead, *part.parts(setup), self._label(at, len(parts), part.span)]
                    for at, part in enumerate(parts, 1)
                ]
                texts = await first_then_rest(lambda each: self._note(role, each), shown)
                break
            except TooLong as error:
                limit = shorter_window(error, max(part.span.duration for part in parts))
        notes = self._as_notes([(part.span, text) for part, text in zip(parts, texts, strict=True)])
        # The model answers from its own notes. One that refuses bare text is given the last part again.
        if not setup.accepts[role].needs_audio:
            with suppress(NeedsAudio):
                return await self._from_text(role, samples, notes)
        return await self._from_text(role, shown[-1], notes)

    async def _split(self, media: MediaInput, limit: float | None) -> tuple[MediaInput, ...]:
        parts = (media,) if limit is None else await asyncio.to_thread(media.split, limit)
        self._windows = len(parts) if len(parts) > 1 else 0
        return parts

    async def _from_text(self, role: Role, lead: Sequence[Part], text: TextInput | None) -> _Exchange:
        question = self._state.question
        if text is None:
            return await self._state.put(role, [*lead, question])
        while True:
            try:
                return await self._state.put(role, [*lead, self._shown(text), question])
            except TooLong as error:
                notes = await self._notes_on_parts(role, lead, text, None, error)
            self._windows = max(self._windows, len(notes))
            shorter = self._as_notes(notes)
            if len(shorter) > 0.9 * len(text):
                raise TooLong("the notes are as long as the text that did not fit; use a model with a longer context")
            text = shorter

    def _shown(self, text: TextInput) -> str:
        """Words that are said to the model stand as its user's own, with no heading."""
        state, speakers = self._state, {line.speaker for line in text.lines}
        to_the_model = (state.item.history or not state.item.question) and text.heading == state.wording.transcript
        plain = to_the_model and len(speakers) == 1 and not state.clock
        return " ".join(line.text for line in text.lines) if plain else str(text)

    async def _notes_on_text(self, role: Role, lead: Sequence[Part], text: TextInput, span: Span | None) -> list[_Note]:
        try:
            return [(text.span or span, await self._note(role, [*lead, str(text)]))]
        except TooLong as error:
            return await self._notes_on_parts(role, lead, text, span, error)

    async def _notes_on_parts(
        self, role: Role, lead: Sequence[Part], text: TextInput, span: Span | None, error: TooLong
    ) -> list[_Note]:
        parts = text.split(passage_parts(error, len(text)))
        return list(chain(*await first_then_rest(lambda part: self._notes_on_text(role, lead, part, span), parts)))

    async def _note(self, role: Role, shown: Sequence[Part]) -> str:
        state = self._state
        asked = state.wording.note_request(state.item, cites=state.cites)
        request, reply = await state.put(role, [*shown, asked], note=True)
        self._note_requests.append(request)
        text = " ".join(without_thinking(reply.text, may_quote=True).split())
        if reply.finish in (Finish.REFUSAL, Finish.BLOCKED) or (reply.finish is Finish.LENGTH and not text):
            raise _NoNote(request, Reply("", reply.finish) if text else reply)
        if not text:
            self._warnings.append("the note on one window was empty")
        elif reply.finish is Finish.LENGTH:
            self._warnings.append("a note on one window ran to the token limit; raise --max-tokens above 256")
        return text

    def _label(self, number: int, count: int, span: Span | None) -> str:
        """Times are the whole recording's, so that a question about 03:20 finds its part."""
        return self._state.wording.part.format(number, count) + (f" ({span})" if span else "")

    def _as_notes(self, notes: Sequence[_Note]) -> TextInput:
        if not any(text for _, text in notes):
            raise _NoNote(self._note_requests[-1], Reply(""))
        lines = (Turn(text, f"{self._label(at, len(notes), span)}: ", span) for at, (span, text) in enumerate(notes, 1))
        return TextInput(self._state.wording.notes, tuple(lines))
