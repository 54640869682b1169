"""Having a recogniser write the turns of a recording that has no transcript."""

from collections.abc import Sequence
from dataclasses import replace

from otoscope.authoring.annotate.annotation import Segment
from otoscope.authoring.annotate.speakers import UNHEARD, joined
from otoscope.conditions.gather import all_of
from otoscope.conditions.recognition import Recogniser, recognise, recognise_turns
from otoscope.core.audio import Audio, Recording
from otoscope.core.request import Ask, Capabilities, Role
from otoscope.core.span import Span
from otoscope.core.transcript import Turn

_PADDING = 0.2
"""Seconds of a channel that are sent before and after a turn, whose soft edges the VAD misses."""
_SHORTEST = 0.2
"""Seconds. A recogniser makes up words for less."""


async def transcribe(
    ask: Ask, accepts: Capabilities, recording: Recording, speakers: Sequence[Turn], *, by_channel: bool
) -> list[Segment]:
    """Where the speakers are known each turn is recognised alone, so that no word can go to the wrong one."""
    recogniser = Recogniser(ask, Role.RECOGNISER, accepts)
    if not speakers:
        turns = (await recognise_turns(recogniser, recording.audio, timed=True)).spoken().turns
        return [Segment(turn.span, turn.text) for turn in turns if turn.span]

    def sound(segment: Segment) -> Audio:
        if not by_channel:
            return recording.audio.cut(segment.span)
        channel = recording.channels[int((segment.speaker or "").removeprefix("channel")) - 1]
        return channel.cut(Span(segment.span.start - _PADDING, segment.span.end + _PADDING))

    async def heard(segment: Segment) -> Segment:
        long_enough = recording.audio.cut(segment.span).seconds >= _SHORTEST
        text = await recognise(recogniser, sound(segment)) if long_enough else ""
        return replace(segment, text=text or UNHEARD)

    return await all_of(map(heard, joined(speakers)))
