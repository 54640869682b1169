"""Having a recogniser transcribe sound of any length, whole or channel by channel."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from otoscope.conditions.gather import all_of
from otoscope.conditions.overflow import first_then_rest, shorter_window
from otoscope.core.audio import Audio
from otoscope.core.errors import CallFailed, TooLong
from otoscope.core.request import Ask, Capabilities, Finish, Reply, Request, Role, one_message
from otoscope.core.span import Span
from otoscope.core.transcript import Transcript, Turn
from otoscope.media.speech import utterances, windows
from otoscope.scoring.text.recognised import read_recognised, words_of

T = TypeVar("T")

_PAUSE = 0.8
"""Seconds of silence that end a turn, as the end of a sentence does."""
_CONTEXT = 8
"""Characters before a word by which its place in the transcript is found."""


@dataclass(frozen=True)
class Recogniser:
    """The model in one of the recognising roles."""

    ask: Ask
    role: Role
    accepts: Capabilities

    @property
    def limit(self) -> float | None:
        """The most seconds that it takes at once."""
        return min(filter(None, (self.accepts.max_audio_seconds, self.accepts.max_request_seconds)), default=None)


async def recognise(recogniser: Recogniser, audio: Audio) -> str:
    return " ".join(turn.text for turn in await _recognise_untimed(recogniser, audio))


async def recognise_turns(recogniser: Recogniser, audio: Audio, *, timed: bool) -> Transcript:
    return Transcript(tuple(await (_recognise_timed if timed else _recognise_untimed)(recogniser, audio)))


async def _recognise_untimed(recogniser: Recogniser, audio: Audio) -> list[Turn]:
    """Speakers are kept only from a single request, since each request numbers them afresh."""
    replies = [reply.text for _, reply in await _transcribe(recogniser, audio, timed=False)]
    if len(replies) == 1 and any(turn.speaker for turn in read_recognised(replies[0])):
        return [replace(turn, span=None) for turn in read_recognised(replies[0])]
    return [Turn(" ".join(filter(None, map(words_of, replies))))]


async def _recognise_timed(recogniser: Recogniser, audio: Audio) -> list[Turn]:
    """Turns in the whole recording's time. A recogniser that gives no times is sent one utterance at a time."""
    if not recogniser.accepts.gives_times:
        spoken = await asyncio.to_thread(utterances, audio, pause=_PAUSE)
        texts = await all_of(recognise(recogniser, utterance) for utterance in spoken)
        return [Turn(text, span=utterance.span) for text, utterance in zip(texts, spoken, strict=True)]
    return [
        Turn(words_of("".join(word.text for word in words)), span=Span(first.start, last.end))
        for words in await recognise_sentences(recogniser, audio)
        if (first := words[0].span) and (last := words[-1].span)
    ]


async def recognise_sentences(recogniser: Recogniser, audio: Audio) -> list[list[Turn]]:
    """The timed words of each sentence, from a recogniser that gives times. A word brings any space before it."""
    sentences: list[list[Turn]] = []
    before, clock = "", -math.inf
    for window, reply in await _transcribe(recogniser, audio, timed=True):
        for word in reply.turns or read_recognised(reply.text):
            span = word.span.shift(window.span.start) if word.span else window.span
            if span.start - clock >= _PAUSE or _ends_sentence(before, word.text):
                sentences.append([])
            text = _spaced(before, word.text, reply.text)
            sentences[-1].append(Turn(text, span=span))
            before, clock = (before + text)[-_CONTEXT:], span.end
    return sentences


async def recognise_channels(recogniser: Recogniser, channels: Sequence[Audio]) -> Transcript:
    heard = await all_of(_recognise_timed(recogniser, channel) for channel in channels)
    turns = (replace(turn, speaker=str(number)) for number, turns in enumerate(heard, 1) for turn in turns)
    return Transcript(tuple(turns)).spoken()


async def _transcribe(recogniser: Recogniser, audio: Audio, *, timed: bool) -> list[tuple[Audio, Reply]]:
    heard = await in_windows(
        lambda part: recogniser.ask(Request(recogniser.role, one_message(part), timed=timed)), audio, recogniser.limit
    )
    if stopped := next((reply for _, reply in heard if reply.finish is not Finish.STOP), None):
        raise CallFailed(f"the recogniser stopped before the end of the audio ({stopped.finish})")
    return heard


async def in_windows(step: Callable[[Audio], Awaitable[T]], audio: Audio, limit: float | None) -> list[tuple[Audio, T]]:
    """The sound is cut at pauses into parts of at most `limit` seconds, and into shorter ones if those are refused."""
    parts = (audio,) if limit is None else await asyncio.to_thread(windows, audio, limit)
    try:
        return list(zip(parts, await first_then_rest(step, parts), strict=True))
    except TooLong as error:
        return await in_windows(step, audio, shorter_window(error, max(part.seconds for part in parts)))


def _spaced(before: str, word: str, whole: str) -> str:
    """Whisper's words bring their own spaces, and Chinese needs none; other recognisers' words come bare."""
    glued = before[-1:].isspace() or word[:1].isspace() or before + word in whole
    return word if glued else f" {word}"


def _ends_sentence(before: str, word: str) -> bool:
    """The point in "$3." "50" is none."""
    return before.endswith(tuple("?!。？！")) or (before.endswith(".") and not word[:1].isdigit())
