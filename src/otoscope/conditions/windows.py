"""Getting an answer about sound, video or text of any length.

What fits is shown whole. What does not is split, each part is asked for what bears on the question, and
the question is answered from those notes.
"""

import asyncio
from collections.abc import Sequence
from itertools import chain

from otoscope.conditions.media_input import Footage
from otoscope.conditions.overflow import first_then_rest, passage_parts, shorter_window
from otoscope.conditions.recognition import recognise_turns
from otoscope.conditions.state import Sitting, all_of
from otoscope.conditions.text_input import Passage, as_passage
from otoscope.core.audio import Audio
from otoscope.core.errors import TooLong
from otoscope.core.request import Finish, Part, Reply, Request, Role
from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.scoring.text.thinking import without_thinking

_Note = tuple[Span | None, str]


class _NoNote(Exception):
    """The model declined a part, thought until its tokens ran out, or noted nothing at all. That is its reply."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


async def consult(sitting: Sitting, samples: Sequence[Part], material: Footage | Passage | None) -> Reply:
    """`samples` are the voice samples, which go before every part of the material."""
    try:
        if isinstance(material, Footage):
            show = _through_cascade if sitting.setup.cascade and material.sound else _from_footage
            sitting.request, reply = await show(sitting, samples, material)
        else:
            role = Role.LISTENER if any(isinstance(part, Audio) for part in samples) else Role.READER
            sitting.request, reply = await _from_text(sitting, role, samples, material)
    except _NoNote as stop:
        reply = stop.reply
    return reply


async def _through_cascade(sitting: Sitting, samples: Sequence[Part], footage: Footage) -> tuple[Request, Reply]:
    parts = await _split(sitting, footage, sitting.setup.max_audio_seconds)
    sounds, timed = [part.sound for part in parts if part.sound], bool(sitting.clock)
    heard = await all_of(recognise_turns(sitting, Role.CASCADE_RECOGNISER, sound, timed=timed) for sound in sounds)
    sitting.heard = " ".join(filter(None, (transcript.words for transcript in heard)))
    passages = [as_passage(transcript, sitting.wording, sitting.clock) for transcript in heard]
    if len(parts) == 1:
        return await _from_text(sitting, Role.READER, samples, passages[0])
    found = await all_of(
        _notes_on_text(sitting, Role.READER, samples, passage, part.span)
        for passage, part in zip(passages, parts, strict=True)
    )
    return await _from_text(sitting, Role.READER, samples, _as_notes(sitting, list(chain(*found))))


async def _from_footage(sitting: Sitting, samples: Sequence[Part], footage: Footage) -> tuple[Request, Reply]:
    setup, role = sitting.setup, sitting.setup.viewer
    lead = [*samples, sitting.wording.recording] if samples else []
    limit = footage.limit(setup, beside=sum(part.seconds for part in samples if isinstance(part, Audio)))
    while True:
        parts = await _split(sitting, footage, limit)
        try:
            if len(parts) == 1:
                return await sitting.put(role, [*lead, *footage.parts(setup), sitting.question])
            shown = [
                [*lead, *part.parts(setup), _label(sitting, at, len(parts), part.span)]
                for at, part in enumerate(parts, 1)
            ]
            texts = await first_then_rest(lambda each: _note(sitting, role, each), shown)
            break
        except TooLong as error:
            limit = shorter_window(error, max(part.span.duration for part in parts))
    notes = _as_notes(sitting, [(part.span, text) for part, text in zip(parts, texts, strict=True)])
    # The model answers from its own notes. One that refuses bare text is given the last part again.
    return await _from_text(sitting, role, shown[-1] if setup.accepts[role].needs_audio else samples, notes)


async def _split(sitting: Sitting, footage: Footage, limit: float | None) -> tuple[Footage, ...]:
    parts = (footage,) if limit is None else await asyncio.to_thread(footage.split, limit)
    sitting.windows = len(parts) if len(parts) > 1 else 0
    return parts


async def _from_text(sitting: Sitting, role: Role, lead: Sequence[Part], text: Passage | None) -> tuple[Request, Reply]:
    question = sitting.question
    if text is None:
        return await sitting.put(role, [*lead, question])
    while True:
        try:
            return await sitting.put(role, [*lead, str(text), question])
        except TooLong as error:
            notes = await _notes_on_parts(sitting, role, lead, text, None, error)
        sitting.windows = max(sitting.windows, len(notes))
        shorter = _as_notes(sitting, notes)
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
    parts = text.split(passage_parts(error, len(text)))
    return list(chain(*await first_then_rest(lambda part: _notes_on_text(sitting, role, lead, part, span), parts)))


async def _note(sitting: Sitting, role: Role, shown: Sequence[Part]) -> str:
    sitting.request, reply = await sitting.put(
        role, [*shown, sitting.wording.note_request(sitting.item, cites=sitting.cites)], note=True
    )
    text = " ".join(without_thinking(reply.text).split())
    if reply.finish in (Finish.REFUSAL, Finish.BLOCKED) or (reply.finish is Finish.LENGTH and not text):
        raise _NoNote(Reply("", reply.finish) if text else reply)
    if not text:
        sitting.warnings.append("the note on one part was empty")
    elif reply.finish is Finish.LENGTH:
        sitting.warnings.append("a note on one part ran to the token limit; raise --max-tokens above 256")
    return text


def _label(sitting: Sitting, number: int, count: int, span: Span | None) -> str:
    """Times are the whole recording's, so that a question about 03:20 finds its part."""
    return sitting.wording.part.format(number, count) + (f" ({span})" if span else "")


def _as_notes(sitting: Sitting, notes: Sequence[_Note]) -> Passage:
    if not any(text for _, text in notes):
        raise _NoNote(Reply(""))
    lines = (Turn(text, f"{_label(sitting, at, len(notes), span)}: ", span) for at, (span, text) in enumerate(notes, 1))
    return Passage(sitting.wording.notes, tuple(lines))
