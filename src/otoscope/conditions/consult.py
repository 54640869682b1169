"""Getting an answer about sound or text of any length.

What fits is shown whole. What does not is split, each part is asked for what bears on the question, and
the question is answered from those notes.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from itertools import chain
from typing import TypeVar

from otoscope.conditions.passage import Passage, words_only
from otoscope.conditions.recognition import recognise
from otoscope.conditions.sitting import Sitting, all_of
from otoscope.core.audio import Audio
from otoscope.core.errors import TooLong
from otoscope.core.request import Finish, Part, Reply, Request, Role
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.media.speech import windows
from otoscope.scoring.thinking import without_thinking

# Seconds and characters. Below these it is the question or the token budget that does not fit.
_SMALLEST_WINDOW, _SMALLEST_PASSAGE = 5, 200
_MARGIN = 4 / 3
"""Parts are made this much smaller than seems needed: asking for a note takes more words than asking for the answer."""
_UNKNOWN_EXCESS = 1.5

T = TypeVar("T")
U = TypeVar("U")
_Note = tuple[Span | None, str]


class _NoNote(Exception):
    """The model declined a part, or thought until its tokens ran out. That reply stands as the item's."""

    def __init__(self, request: Request, reply: Reply) -> None:
        self.request, self.reply = request, reply


async def consult(sitting: Sitting, samples: Sequence[Part], material: Audio | Passage | None) -> Reply:
    """`samples` are the voice samples, which go before every part of the material."""
    try:
        if isinstance(material, Audio):
            hear = _through_cascade if sitting.setup.cascade else _from_sound
            sitting.request, reply = await hear(sitting, samples, material)
        else:
            role = Role.LISTENER if any(isinstance(part, Audio) for part in samples) else Role.READER
            sitting.request, reply = await _from_text(sitting, role, samples, material)
    except _NoNote as stop:
        sitting.request, reply = stop.request, stop.reply
    return reply


async def _through_cascade(sitting: Sitting, samples: Sequence[Part], audio: Audio) -> tuple[Request, Reply]:
    parts = await _split(sitting, audio, sitting.setup.max_audio_seconds)
    texts = await all_of(recognise(sitting, Role.CASCADE_RECOGNISER, part) for part in parts)
    sitting.heard = " ".join(filter(None, texts))
    passages = [words_only(text, sitting.wording) for text in texts]
    if len(parts) == 1:
        return await _from_text(sitting, Role.READER, samples, passages[0])
    found = await all_of(
        _notes_on_text(sitting, Role.READER, samples, passage, part.span)
        for passage, part in zip(passages, parts, strict=True)
    )
    return await _from_text(sitting, Role.READER, samples, _as_passage(sitting, list(chain(*found))))


async def _from_sound(sitting: Sitting, samples: Sequence[Part], audio: Audio) -> tuple[Request, Reply]:
    wording = sitting.wording
    lead = [*samples, wording.recording] if samples else []
    limit = sitting.setup.audio_limit(Role.LISTENER, sum(part.seconds for part in samples if isinstance(part, Audio)))
    while True:
        parts = await _split(sitting, audio, limit)
        shown = [[*lead, part, _label(sitting, at, len(parts), part.span)] for at, part in enumerate(parts, 1)]
        try:
            if len(parts) == 1:
                return await sitting.put(Role.LISTENER, [*lead, audio, wording.question(sitting.item)])
            texts = await _first_then_rest(lambda each: _note(sitting, Role.LISTENER, each), shown)
            break
        except TooLong as error:
            # The model has a limit that it did not declare.
            limit = max(part.seconds for part in parts) / (_MARGIN * (error.excess or _UNKNOWN_EXCESS))
            if limit < _SMALLEST_WINDOW:
                raise _hopeless(error) from None
    notes = _as_passage(sitting, [(part.span, text) for part, text in zip(parts, texts, strict=True)])
    # The listener answers from its own notes. One that refuses bare text is given the last part again.
    again = shown[-1] if sitting.setup.accepts[Role.LISTENER].needs_audio else samples
    return await _from_text(sitting, Role.LISTENER, again, notes)


async def _split(sitting: Sitting, audio: Audio, limit: float | None) -> tuple[Audio, ...]:
    parts = (audio,) if limit is None else await asyncio.to_thread(windows, audio, limit)
    sitting.windows = len(parts) if len(parts) > 1 else 0
    return parts


async def _from_text(sitting: Sitting, role: Role, lead: Sequence[Part], text: Passage | None) -> tuple[Request, Reply]:
    question = sitting.wording.question(sitting.item)
    if text is None:
        return await sitting.put(role, [*lead, question])
    while True:
        try:
            return await sitting.put(role, [*lead, str(text), question])
        except TooLong as error:
            notes = await _notes_on_parts(sitting, role, lead, text, None, error)
        sitting.windows = max(sitting.windows, len(notes))
        shorter = _as_passage(sitting, notes)
        if len(shorter) > 0.9 * len(text):
            raise TooLong("the notes are as long as the text that did not fit; use a model with a longer context")
        text = shorter


async def _notes_on_text(
    sitting: Sitting, role: Role, lead: Sequence[Part], text: Passage, span: Span | None
) -> list[_Note]:
    try:
        return [(text.span or span, await _note(sitting, role, [*lead, str(text)]))]
    except TooLong as error:
        return await _notes_on_parts(sitting, role, lead, text, span, error)


async def _notes_on_parts(
    sitting: Sitting, role: Role, lead: Sequence[Part], text: Passage, span: Span | None, error: TooLong
) -> list[_Note]:
    if len(text) < _SMALLEST_PASSAGE:
        raise _hopeless(error)
    parts = text.split(max(2, math.ceil(_MARGIN * (error.excess or _UNKNOWN_EXCESS))))
    return list(chain(*await _first_then_rest(lambda part: _notes_on_text(sitting, role, lead, part, span), parts)))


async def _first_then_rest(step: Callable[[T], Awaitable[U]], parts: Sequence[T]) -> list[U]:
    """The first goes alone, so that a server that refuses parts of this size is not sent every one."""
    return [await step(parts[0]), *await all_of(map(step, parts[1:]))]


def _hopeless(error: TooLong) -> TooLong:
    return TooLong(f"{error}, even in small parts; lower --max-tokens or use a model with a longer context")


async def _note(sitting: Sitting, role: Role, shown: Sequence[Part]) -> str:
    request, reply = await sitting.put(role, [*shown, sitting.wording.note_request(sitting.item)], note=True)
    text = " ".join(without_thinking(reply.text).split())
    if reply.finish in (Finish.REFUSAL, Finish.BLOCKED) or (reply.finish is Finish.LENGTH and not text):
        raise _NoNote(request, Reply("", reply.finish) if text else reply)
    if reply.finish is Finish.LENGTH:
        sitting.warnings.append("a note on one part ran to the token limit; raise --max-tokens above 256")
    return text


def _label(sitting: Sitting, number: int, count: int, span: Span | None) -> str:
    """Times are the whole recording's, so that a question about 03:20 finds its part."""
    return sitting.wording.part.format(number, count) + (f" ({span})" if span else "")


def _as_passage(sitting: Sitting, notes: Sequence[_Note]) -> Passage:
    lines = (Turn(text, f"{_label(sitting, at, len(notes), span)}: ", span) for at, (span, text) in enumerate(notes, 1))
    return Passage(sitting.wording.notes, tuple(lines))
