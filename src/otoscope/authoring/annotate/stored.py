"""The folder that `annotate` writes and `questions` reads: NAME.annotation.json and transcripts/NAME.seglst.json."""

import hashlib
import os
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from otoscope.authoring.annotate.annotation import Annotation, Rating
from otoscope.authoring.annotate.seglst import as_seglst, with_fields
from otoscope.core.errors import InputError
from otoscope.core.span import Span
from otoscope.storage.files import digest_of, file_digest, replacing, to_json
from otoscope.suites.cells import complaints
from otoscope.suites.corrections import FOLDER, read_corrections
from otoscope.suites.text import bad_file, read_text
from otoscope.suites.transcripts import read_transcript

SUFFIX = ".annotation.json"


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1]
    recording: str
    recording_sha256: str
    source: str
    start: float = Field(ge=0)
    end: float = Field(gt=0)
    video: bool
    transcript: str
    words_by: str | None
    speakers_by: str | None
    labels_by: dict[str, str]
    checked: bool
    """A person has listened and corrected it, so that nothing in it is a machine's any more."""
    rating: Rating | None
    flags: tuple[str, ...]
    written: str = ""
    """The hash of this file's other fields and of the transcript, as they were written."""

    def digest(self, transcript: bytes) -> str:
        return digest_of([self.model_dump(mode="json", exclude={"written"}), hashlib.sha256(transcript).hexdigest()])


class ClipFiles:
    """One clip's files."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name.removesuffix(SUFFIX)
        try:
            self._record = _Record.model_validate_json(read_text(path))
        except ValidationError as error:
            raise bad_file(path, f"{complaints(error)[0]}; fix it, or delete the file and annotate again") from None
        self.recording, self.source, self.transcript = (
            Path(os.path.normpath(Path(os.path.realpath(path.parent), name)))
            for name in (self._record.recording, self._record.source, self._record.transcript)
        )
        self.corrections = path.parent / FOLDER / f"{self.name}-{self._record.recording_sha256[:8]}.json"

    @property
    def edited(self) -> bool:
        """By hand, or in review: a clip that was cut anew would lose its corrections."""
        if self.corrections.exists() and read_corrections(self.corrections).touched:
            return True
        return self.transcript.exists() and self._record.digest(self.transcript.read_bytes()) != self._record.written

    def read(self) -> Annotation:
        record = self._record
        if not self.recording.is_file():
            raise bad_file(self.path, f"its recording {self.recording} has gone; put it back, or delete this file")
        if file_digest(self.recording) != record.recording_sha256:
            raise bad_file(self.path, f"{self.recording} has changed since; delete this file and annotate again")
        turns = read_transcript(self.transcript).turns
        if untimed := next((number for number, turn in enumerate(turns, 1) if not turn.span), None):
            raise bad_file(self.transcript, f"entry {untimed} has no times; give start_time and end_time")
        span = Span(record.start, record.end)
        if late := next((n for n, turn in enumerate(turns, 1) if turn.span and turn.span.start > span.duration), None):
            raise bad_file(self.transcript, f"entry {late} begins after the clip's {span.duration:.1f} s; fix it")
        segments, words_by = with_fields(turns, self.transcript, self.name)
        if record.checked:
            segments = [replace(segment, doubtful=False) for segment in segments]
        return Annotation(
            name=self.name,
            recording=self.recording,
            source=self.source,
            span=span,
            segments=tuple(sorted(segments, key=lambda segment: segment.span.start)),
            video=record.video,
            words_by=None if record.checked else record.words_by or words_by,
            speakers_by=None if record.checked else record.speakers_by,
            labels_by={} if record.checked else record.labels_by,
            rating=record.rating,
            flags=record.flags,
            checked=record.checked,
            corrections=self.corrections,
        )

    def remove(self) -> None:
        """Not its recording, which a suite may still name."""
        self.path.unlink()
        self.transcript.unlink(missing_ok=True)


def annotation_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob(f"*{SUFFIX}") if not path.name.startswith("."))


def is_edited(folder: Path, name: str) -> bool:
    """By the files as they are now. One that cannot be read is in somebody's hands."""
    path = folder / f"{name}{SUFFIX}"
    try:
        return path.exists() and ClipFiles(path).edited
    except InputError:
        return True


def store(annotation: Annotation, folder: Path) -> Path | None:
    """Returns where it moved a transcript that stood in the way, and that may be a person's work."""
    transcript = f"transcripts/{annotation.name}.seglst.json"
    content = as_seglst(annotation.name, annotation.segments, annotation.words_by)
    record = _Record(
        format=1,
        recording=_relative(annotation.recording, folder),
        recording_sha256=file_digest(annotation.recording),
        source=_relative(annotation.source, folder),
        start=annotation.span.start,
        end=annotation.span.end,
        video=annotation.video,
        transcript=transcript,
        words_by=annotation.words_by,
        speakers_by=annotation.speakers_by,
        labels_by=dict(annotation.labels_by),
        checked=False,
        rating=annotation.rating,
        flags=annotation.flags,
    )
    record.written = record.digest(content)
    path = folder / f"{annotation.name}{SUFFIX}"
    earlier, backup = folder / transcript, None
    if earlier.is_file() and not path.exists() and earlier.read_bytes() != content:
        backups = (earlier.with_name(f"{earlier.name}.{number}.bak") for number in count(1))
        backup = earlier.rename(next(each for each in backups if not each.exists()))
    # Otherwise a crash between the two files would leave a pair that looks edited, and is kept for ever.
    path.unlink(missing_ok=True)
    for target, value in ((folder / transcript, content), (path, to_json(record.model_dump(mode="json"), indent=1))):
        with replacing(target) as file:
            file.write(value)
    return backup


def _relative(path: Path, folder: Path) -> str:
    real = Path(os.path.realpath(path.parent), path.name)
    try:
        return Path(os.path.relpath(real, os.path.realpath(folder))).as_posix()
    except ValueError:  # Windows has no relative path to another drive.
        return real.as_posix()
