"""A recording of the user's, decoded, with the labels that came with it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from otoscope.authoring.annotate.annotation import BURNT_IN_TEXT, LITTLE_SPEECH, NO_SOUND, Annotation, Segment
from otoscope.authoring.annotate.cutting import within
from otoscope.authoring.annotate.picture import has_burnt_in_text
from otoscope.authoring.annotate.rating import rate
from otoscope.authoring.annotate.sidecars import Given, Sidecars
from otoscope.core.audio import Recording
from otoscope.core.errors import InputError
from otoscope.core.span import Span, covered
from otoscope.core.video import Video
from otoscope.media.container import Soundless, Undecodable, open_container, picture_stream
from otoscope.media.decode import decode
from otoscope.media.frames import prepare_frames
from otoscope.media.speech import utterances
from otoscope.media.wav import read_samples
from otoscope.storage.cache import Cache

_FAINT = 10 ** (-50 / 20)
"""A sound track whose peak is below -50 dBFS holds nothing to ask about."""
_LITTLE_SPEECH = 0.05


@dataclass(frozen=True)
class SourceRecording:
    name: str
    path: Path
    recording: Recording | None
    """`None` for a video without a sound track."""
    video: Video | None
    given: Given

    @property
    def seconds(self) -> float:
        timed = self.recording.audio if self.recording else self.video
        assert timed
        return timed.seconds

    def silent(self, span: Span) -> bool:
        return not self.recording or abs(read_samples(self.recording.audio.cut(span))).max(initial=0) < _FAINT

    def clip(self, name: str, file: Path, span: Span, segments: Sequence[Segment], words_by: str | None) -> Annotation:
        inside = within(segments, span)
        return Annotation(
            name=name,
            recording=file,
            source=self.path,
            span=span,
            segments=inside,
            video=self.video is not None,
            words_by=words_by,
            speakers_by=self.given.speakers_by,
            rating=rate(inside, span.duration),
            flags=tuple(self._flags(span)),
        )

    def _flags(self, span: Span) -> Iterable[str]:
        if self.silent(span):
            yield NO_SOUND
        elif self.video and self.recording:
            speech = covered(each.span for each in utterances(self.recording.audio.cut(span), margin=0))
            if speech < _LITTLE_SPEECH * span.duration:
                yield LITTLE_SPEECH
        if self.video and has_burnt_in_text(self.video.cut(span)):
            yield BURNT_IN_TEXT


def open_sources(sidecars: Sidecars, paths: Iterable[Path], *, split_channels: bool) -> list[SourceRecording]:
    """Raises one `InputError` that lists every file with a fault."""
    sources, faults = [], []
    for path in paths:
        try:
            recording, video = _media(path, split_channels)
            seconds = max(each.seconds for each in (recording and recording.audio, video) if each)
            sources.append(SourceRecording(sidecars.names[path], path, recording, video, sidecars.read(path, seconds)))
        except Undecodable as error:
            faults.append(f"{path} {error}")
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))
    return sources


def _media(path: Path, split_channels: bool) -> tuple[Recording | None, Video | None]:
    cache = Cache.default()
    try:
        recording = decode(path, cache, split_channels=split_channels)
    except Soundless:
        return None, prepare_frames(path, cache)
    with open_container(path) as container:
        has_picture = picture_stream(container) is not None
    return recording, prepare_frames(path, cache) if has_picture else None
