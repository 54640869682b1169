"""Modifiers that test evidence by taking it away. The timeline keeps its length."""

import random
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from otoscope.conditions.modifiers.base import Modifier, Proceed, change_sound, seed_for
from otoscope.conditions.references import depends_on_speaker_order
from otoscope.conditions.state import FailedAfterRecognition, Inapplicable, TaskOutput, TaskState
from otoscope.core.condition import Effect
from otoscope.core.errors import CallFailed
from otoscope.core.item import Evidence, Item
from otoscope.core.span import Span, covered, crop, gaps, support
from otoscope.core.video import Video
from otoscope.media.perturb import silence
from otoscope.media.signal import Signal
from otoscope.scoring.own_rules import default_modality
from otoscope.scoring.text.citation import read_citation


class _Mask(Modifier):
    effect = Effect.HIDES
    changes_picture = True

    def obstacle(self, item: Item) -> str | None:
        return "the item has only voice samples" if item.clips_only else None

    @abstractmethod
    async def hidden(self, state: TaskState, proceed: Proceed) -> Evidence:
        """The intervals to silence and to blank."""

    async def answer(self, state: TaskState, proceed: Proceed) -> TaskOutput:
        # Against the whole reference, the words of a masked recording would count as the recogniser's errors.
        try:
            return replace(await proceed(await self._masked(state, proceed)), heard=None)
        except FailedAfterRecognition as failure:
            raise CallFailed(str(failure)) from failure

    async def _masked(self, state: TaskState, proceed: Proceed) -> TaskState:
        hidden = self._shown(await self.hidden(state, proceed))
        if spans := support(hidden.audio):
            recipe = ["silence", [(span.start, span.end) for span in spans]]
            state = await change_sound(state, recipe, lambda audio: silence(Signal.of(audio), spans), voices=False)
        if state.media.video:
            state = replace(state, media=replace(state.media, video=state.media.video.without(hidden.video)))
        return state

    def _shown(self, evidence: Evidence) -> Evidence:
        """Without the modalities that the condition does not show."""
        sounds = self.condition.hears or self.condition.recognises
        return Evidence(evidence.audio if sounds else (), evidence.video if self.condition.sees else ())


class NoEvidence(_Mask):
    def obstacle(self, item: Item) -> str | None:
        if self._shown(item.evidence) == Evidence():
            return "no reference evidence in what this condition shows"
        return super().obstacle(item)

    async def hidden(self, state: TaskState, proceed: Proceed) -> Evidence:
        return state.item.evidence


class OnlyEvidence(NoEvidence):
    effect = Effect.ALTERS

    def obstacle(self, item: Item) -> str | None:
        if depends_on_speaker_order(item):
            return "it depends on the order of speakers, which the mask would change"
        return super().obstacle(item)

    async def hidden(self, state: TaskState, proceed: Proceed) -> Evidence:
        evidence, video = state.item.evidence, state.media.video
        return Evidence(gaps(evidence.audio, _whole(state)), gaps(_frames_of(video, evidence.video), _whole(state)))


class NoCited(_Mask):
    cites = True

    async def hidden(self, state: TaskState, proceed: Proceed) -> Evidence:
        # The same request as the unmodified condition's, so it is answered once.
        reply = (await proceed(state)).reply
        default = default_modality(state.item, self.condition)
        cited = self._shown(read_citation(reply.text, state.media.seconds, default=default).evidence)
        if cited == Evidence():
            raise Inapplicable("the model cited no usable time interval")
        return Evidence(support(crop(cited.audio, _whole(state))), _frames_of(state.media.video, cited.video))


class RandomMask(NoCited):
    """The control of `@no-cited`: as much is hidden, as far as possible elsewhere."""

    async def hidden(self, state: TaskState, proceed: Proceed) -> Evidence:
        cited, media = await super().hidden(state, proceed), state.media
        place = random.Random(seed_for(state, "random-mask", state.item.id)).random()
        return Evidence(
            _elsewhere(cited.audio, media.recording.audio.span, place) if media.recording else (),
            _elsewhere(cited.video, Span(0, len(media.video.frames)), place, whole_seconds=True) if media.video else (),
        )


def _whole(state: TaskState) -> Span:
    return Span(0, state.media.seconds or 0)


def _frames_of(video: Video | None, spans: Sequence[Span]) -> tuple[Span, ...]:
    """`spans` widened to whole frames."""
    touched = replace(video, blank=frozenset()).without(spans).blank if video else ()
    return support(Span(frame, frame + 1) for frame in touched)


def _elsewhere(cited: Sequence[Span], within: Span, place: float, *, whole_seconds: bool = False) -> tuple[Span, ...]:
    """As long as `cited`: uncited time from the share `place` of it on and round again, and only then cited time."""
    free = gaps(cited, within)
    skip = place * covered(free)
    start = _take(free, int(skip) if whole_seconds else skip)
    turn = start[-1].end if start else within.start
    order = [*crop(free, Span(turn, within.end)), *start, *crop(cited, within)]
    return support(_take(order, covered(crop(cited, within))))


def _take(spans: Sequence[Span], seconds: float) -> list[Span]:
    taken = []
    for span in spans:
        if seconds > 0:
            taken.append(Span(span.start, min(span.end, span.start + seconds)))
        seconds -= span.duration
    return taken
