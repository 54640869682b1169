"""`oracle`: the reference transcript, with speakers or as plain words."""

from otoscope.conditions.state import Setup, TaskState
from otoscope.conditions.text_input import TextInput, as_text_input, words_only
from otoscope.conditions.views.base import View
from otoscope.core.condition import Shown
from otoscope.core.item import Clip, Item
from otoscope.core.request import Part
from otoscope.core.transcript import Transcript, without_tags
from otoscope.core.video import Media


class Oracle(View):
    shows = Shown.REFERENCE

    def obstacle(self, item: Item, media: Media, setup: Setup) -> str | None:
        if item.transcript is None or not item.transcript.turns:
            return "no reference transcript"
        if any(turn.text is None for turn in item.spoken_turns):
            return "an earlier turn has no reference transcript"
        return untimed(item, item.transcript)

    async def sample(self, state: TaskState, clip: Clip) -> Part:
        return words_in(self.reference(state), clip) or state.wording.no_speech

    async def earlier(self, state: TaskState, number: int) -> str:
        return without_tags(state.item.spoken_turns[number].text or "")

    async def material(self, state: TaskState) -> TextInput:
        return as_text_input(self.reference(state), state.wording, state.clock)

    def reference(self, state: TaskState) -> Transcript:
        assert state.item.transcript is not None
        return state.item.transcript


class PlainOracle(Oracle):
    async def material(self, state: TaskState) -> TextInput:
        return words_only(self.reference(state).words, state.wording)


def untimed(item: Item, transcript: Transcript) -> str | None:
    if item.clips and not transcript.spoken().timed:
        return "the transcript has no times, so the words of a voice sample cannot be found"
    return None


def words_in(transcript: Transcript, clip: Clip) -> str:
    """The turns that make up most of the clip or lie mostly within it."""
    return " ".join(
        turn.text
        for turn in transcript.spoken().turns
        if turn.span and turn.span.overlap(clip.span) > min(turn.span.duration, clip.span.duration) / 2
    )
