"""The five ways of pointing at a speaker or a turn. Each picks out exactly one, or is not offered."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from random import Random

from otoscope.authoring.questions.conversation import Conversation, KnownTurn
from otoscope.authoring.questions.wording import QuestionPhrases
from otoscope.core.item import Clip
from otoscope.core.span import Span

SCHEMES = ("no_index", "time_index", "transcript_index", "speaker_index", "complex_index")


@dataclass(frozen=True)
class Reference:
    text: str
    evidence: Span
    clips: tuple[Clip, ...] = ()


@dataclass(frozen=True, eq=False)
class Anchor:
    """A speaker, and the line of theirs by which they are known."""

    talk: Conversation
    speaker: str
    line: KnownTurn | None

    @cached_property
    def schemes(self) -> tuple[str, ...]:
        line = self.line
        possible = {
            "no_index": line and line.sample,
            "time_index": line and line.alone,
            "transcript_index": line and line.quotation,
            "speaker_index": self.speaker in self.talk.ranks,
            "complex_index": line and line.alone and line.quotation,
        }
        return tuple(scheme for scheme in SCHEMES if possible[scheme])

    def to_speaker(self, scheme: str, wording: QuestionPhrases, number: int | None = None) -> Reference:
        """`number` tells its voice sample from the item's others."""
        return self._reference(wording.speaker, scheme, wording, number)

    def to_turn(self, scheme: str, wording: QuestionPhrases) -> Reference:
        return self._reference(wording.turn, scheme, wording, None)

    def to_words(self, scheme: str, wording: QuestionPhrases, number: int | None = None) -> Reference:
        """Played under `no_index`, and quoted under `transcript_index`."""
        return self._reference(wording.words, scheme, wording, number)

    def _reference(
        self, forms: Mapping[str, str], scheme: str, wording: QuestionPhrases, number: int | None
    ) -> Reference:
        if scheme == "speaker_index":
            ordinal = wording.ordinals[self.talk.ranks[self.speaker] - 1]
            return Reference(forms[scheme].format(ordinal=ordinal), self.talk.first_turn(self.speaker).span)
        assert self.line
        line = self.line
        label, sample = sample_names(wording, number)
        text = forms[scheme].format(
            sample=sample,
            time=line.alone and wording.during(line.alone),
            quotation=line.quotation and wording.quote(line.quotation),
        )
        clips = (Clip(label, line.sample),) if scheme == "no_index" and line.sample else ()
        return Reference(text, line.segment.span, clips)


def sample_names(wording: QuestionPhrases, number: int | None = None) -> tuple[str, str]:
    """A voice sample's label, and what a sentence calls it."""
    lone, numbered = wording.samples
    label = numbered.format(number) if number else lone
    return label, f"the {label.lower()}" if wording.language == "en" and not number else label.lower()


def draw_anchor(
    talk: Conversation, speaker: str, random: Random, *, avoid: Collection[KnownTurn | None] = ()
) -> Anchor:
    """One of those that serve the most schemes."""
    for anchors in _anchors(talk, speaker):
        if usable := [anchor for anchor in anchors if anchor.line not in avoid]:
            return random.choice(usable)
    return Anchor(talk, speaker, None)


@lru_cache(maxsize=256)
def _anchors(talk: Conversation, speaker: str) -> list[list[Anchor]]:
    """Grouped by how many schemes they serve, the most first."""
    anchors = sorted((Anchor(talk, speaker, line) for line in talk.lines_of(speaker)), key=lambda a: -len(a.schemes))
    return [list(alike) for _, alike in groupby(anchors, key=lambda anchor: len(anchor.schemes))]


def shared_schemes(anchors: Sequence[Anchor]) -> list[str]:
    return [scheme for scheme in SCHEMES if all(scheme in anchor.schemes for anchor in anchors)]
