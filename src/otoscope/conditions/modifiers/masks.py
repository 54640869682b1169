"""Modifiers that test evidence by taking it away. The timeline keeps its length."""

import random
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from otoscope.conditions.modifiers.base import Modifier, Proceed, change_sound, seed_for
from otoscope.conditions.references import depends_on_speaker_order
from otoscope.conditions.state import Inapplicable, Sitting
from otoscope.core.item import Evidence, Item
from otoscope.core.request import Reply
from otoscope.core.span import Span, covered, crop, gaps, support
from otoscope.core.video import Video
from otoscope.media.perturb import silence
from otoscope.media.wav import read_samples
from otoscope.scoring.own_rules import default_modality
from otoscope.scoring.text.citation import read_citation


class _Mask(Modifier):
    changes_picture = True

    def obstacle(self, item: Item) -> str | None:
        return "the item has only voice samples" if item.clips_only else None

    @abstractmethod
    async def hidden(self, sitting: Sitting, proceed: Proceed) -> Evidence:
        """The intervals to silence and to blank."""

    async def answer(self, sitting: Sitting, proceed: Proceed) -> Reply:
        hidden = self._shown(await self.hidden(sitting, proceed))
        if spans := support(hidden.audio):
            recipe = ["silence", [(span.start, span.end) for span in spans]]
            await change_sound(sitting, recipe, lambda audio: silence(read_samples(audio), spans), voices=False)
        if sitting.media.video:
            sitting.media = replace(sitting.media, video=sitting.media.video.without(hidden.video))
        reply = await proceed(sitting)
        # Against the whole reference, the words of a masked recording would count as the recogniser's errors.
        sitting.heard = None
        return reply

    def _shown(self, evidence: Evidence) -> Evidence:
        """Without the modalities that the condition does not show."""
        sounds = self.view.hears or self.view.recognises
        return Evidence(evidence.audio if sounds else (), evidence.video if self.view.sees else ())


class NoEvidence(_Mask):
    def obstacle(self, item: Item) -> str | None:
        if self._shown(item.evidence) == Evidence():
            return "no reference evidence in what this condition shows"
        return super().obstacle(item)

    async def hidden(self, sitting: Sitting, proceed: Proceed) -> Evidence:
        return sitting.item.evidence


class OnlyEvidence(NoEvidence):
    def obstacle(self, item: Item) -> str | None:
        if depends_on_speaker_order(item):
            return "exempt: it depends on the order of speakers, which the mask would change"
        return super().obstacle(item)

    async def hidden(self, sitting: Sitting, proceed: Proceed) -> Evidence:
        evidence, video = sitting.item.evidence, sitting.media.video
        return Evidence(gaps(evidence.audio, _whole(sitting)), gaps(_frames_of(video, evidence.video), _whole(sitting)))


class NoCited(_Mask):
    cites = True

    async def hidden(self, sitting: Sitting, proceed: Proceed) -> Evidence:
        # The same request as the unmodified condition's, so it is answered once.
        reply = await proceed(replace(sitting, warnings=[], rotations=[]))
        default = default_modality(sitting.item, self.view.name)
        cited = self._shown(read_citation(reply.text, sitting.media.seconds, default=default).evidence)
        if cited == Evidence():
            raise Inapplicable("the model cited no usable interval")
        return Evidence(support(crop(cited.audio, _whole(sitting))), _frames_of(sitting.media.video, cited.video))


class RandomMask(NoCited):
    """The control of `@no-cited`: as much is hidden, as far as possible elsewhere."""

    async def hidden(self, sitting: Sitting, proceed: Proceed) -> Evidence:
        cited, media = await super().hidden(sitting, proceed), sitting.media
        place = random.Random(seed_for(sitting, "random-mask", sitting.item.id)).random()
        return Evidence(
            _elsewhere(cited.audio, media.recording.audio.span, place) if media.recording else (),
            _elsewhere(cited.video, Span(0, len(media.video.frames)), place, whole_seconds=True) if media.video else (),
        )


def _whole(sitting: Sitting) -> Span:
    return Span(0, sitting.media.seconds or 0)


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
