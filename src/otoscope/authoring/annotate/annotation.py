"""What is known about a recording: who says what and when, and who or what said so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from otoscope.core.span import Span
from otoscope.core.transcript import Origin, Transcript, Turn, without_tags

SPEAKER_LABELS = ("name", "role", "gender", "age", "accent")
TURN_LABELS = ("emotion", "dialogue_act", "sound_events", "paralinguistics")
LABELS = (*SPEAKER_LABELS, *TURN_LABELS)

NO_SOUND, LITTLE_SPEECH, BURNT_IN_TEXT = "no_useful_sound", "little_speech", "burnt_in_text"

_NO_VALUE = frozenset(
    {"", "unknown", "unclear", "none", "null", "n/a", "na", "-", "?", "other", "未知", "无", "不确定"}
)


@dataclass(frozen=True)
class Segment:
    """A turn with its labels."""

    span: Span
    text: str
    speaker: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    cut: bool = False
    """The recording holds only a part of it, so some of its words may not be heard."""
    doubtful: bool = False
    """A diariser may have given it, or some of its words, to the wrong speaker, and nobody has confirmed it."""

    @property
    def spoken(self) -> bool:
        return any(char.isalnum() for char in without_tags(self.text))


@dataclass(frozen=True)
class Rating:
    """Each from 1 to 5."""

    information: int
    coherence: int
    made_by: str


@dataclass(frozen=True, kw_only=True)
class Annotation:
    name: str
    recording: Path
    source: Path
    """What the recording was cut from, or the recording itself."""
    span: Span
    """Where it lies in the source. Segments count their time from its start."""
    segments: tuple[Segment, ...] = ()
    video: bool = False
    words_by: str | None = None
    """The machine that wrote the words; `None` where they are the user's."""
    speakers_by: str | None = None
    """The model that told the speakers apart; `None` where they are the user's, or channels."""
    labels_by: Mapping[str, str] = field(default_factory=dict)
    """The model behind each kind of label that is not the user's."""
    rating: Rating | None = None
    flags: tuple[str, ...] = ()
    checked: bool = False
    corrections: Path | None = field(default=None, compare=False)
    """Where the review page keeps its corrections of a clip in a folder of annotations."""

    @property
    def seconds(self) -> float:
        return self.span.duration

    def transcript(self, *, speakers: bool = True) -> Transcript:
        turns = tuple(Turn(s.text, s.speaker if speakers else None, s.span) for s in self.segments)
        return Transcript(turns, Origin.CHECKED if self.checked else Origin.GIVEN)


def has_speakers(segments: Sequence[Segment]) -> bool:
    """Subtitles that name a speaker now and then do not say who speaks."""
    spoken = [segment for segment in segments if segment.spoken]
    return 2 * sum(segment.speaker is not None for segment in spoken) > len(spoken)


def labels_in(record: Mapping[str, object]) -> dict[str, str]:
    """The labels among a turn's fields. One that says "unknown" is no label."""
    found = {}
    for name in LABELS:
        value = record.get(name)
        values = value if isinstance(value, list) else [value]
        texts = [" ".join(str(each).split()) for each in values if type(each) in (str, int, float)]
        if known := [text for text in texts if text.casefold() not in _NO_VALUE]:
            found[name] = ", ".join(known)
    return found
