"""The recordings of a folder, and the transcripts and speaker labels that the user keeps for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from otoscope.authoring.annotate.annotation import Segment, has_speakers
from otoscope.authoring.annotate.seglst import with_fields
from otoscope.authoring.annotate.speakers import checked_against
from otoscope.core.errors import InputError
from otoscope.core.transcript import Turn
from otoscope.suites.recording_folder import RecordingFolder, named_as_machine
from otoscope.suites.transcripts import TranscriptReader, read_speaker_turns

_SLACK = 1.0
"""Seconds by which a turn may begin after the end: labels are rounded, and codecs trim."""


@dataclass(frozen=True)
class Given:
    """What the user has for one recording."""

    segments: tuple[Segment, ...] | None = None
    """`None` without a timed transcript."""
    speakers: tuple[Turn, ...] = ()
    words_by: str | None = None
    speakers_by: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def names_speakers(self) -> bool:
        return bool(self.speakers) or has_speakers(self.segments or ())


def require_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; name the folder that holds the recordings")


class Sidecars(RecordingFolder):
    """`transcripts` and `rttm` are files for the whole folder; `machine` says that a machine made all of them."""

    def __init__(
        self, folder: Path, *, transcripts: Path | None = None, rttm: Path | None = None, machine: bool = False
    ) -> None:
        require_folder(folder)
        super().__init__(folder)
        self._transcripts, self._rttm, self._machine = transcripts, rttm, machine
        self._reader = TranscriptReader(Path.cwd())
        self._first_use: dict[object, Path] = {}

    def read(self, recording: Path, seconds: float) -> Given:
        """Raises `InputError` for a file that cannot be read or is not this recording's."""
        rttm = self._rttm or self.speaker_labels(recording)
        speakers = read_speaker_turns(rttm, recording) if rttm else ()
        if rttm:
            self._require_fit(rttm, speakers, recording, seconds)
        given = Given(speakers=speakers, speakers_by=f"a diariser ({rttm.name})" if rttm and self._machine else None)
        found = self.transcripts(recording.name, recording.stem)
        if not (files := [self._transcripts] if self._transcripts else found):
            return given
        path, *unused = files
        notes = [f"{path.name} is used, and not {', '.join(each.name for each in unused)}"] * bool(unused)
        turns = self._turns([path], recording)
        if not all(turn.span for turn in turns):
            return replace(given, notes=(*notes, f"{path.name} has no times, and is not used"))
        self._require_fit(path, turns, recording, seconds)
        relabel = rttm is not None and not has_speakers(with_fields(turns, path, recording.stem)[0])
        if rttm and relabel:
            turns = self._turns([path, rttm], recording)
        segments, words_by = with_fields(turns, path, recording.stem)
        if self._machine or named_as_machine(path, recording.stem):
            words_by = words_by or f"a recogniser ({path.name})"
        if relabel:
            segments = checked_against(segments, speakers)
        elif rttm:
            notes.append(f"{path.name} names its speakers, so {rttm.name} is not used")
        return Given(
            tuple(sorted(segments, key=lambda segment: segment.span.start)),
            words_by=words_by,
            speakers_by=given.speakers_by if relabel else None,
            notes=(*notes, *self._reader.new_warnings()),
        )

    def _turns(self, paths: Sequence[Path], recording: Path) -> Sequence[Turn]:
        try:
            return self._reader.read_files([str(path.absolute()) for path in paths], recording).turns
        except ValueError as error:
            raise InputError(str(error)) from None

    def _require_fit(self, path: Path, turns: Sequence[Turn], recording: Path, seconds: float) -> None:
        last = max((turn.span.start for turn in turns if turn.span), default=0)
        if last > seconds + _SLACK:
            raise InputError(
                f"{path}: a turn begins at {last:g} s, but {recording.name} lasts {seconds:.1f} s; "
                "give times in seconds, or the recording's own file"
            )
        first = self._first_use.setdefault((path, tuple(turns)), recording)
        if turns and first.stem != recording.stem:
            raise InputError(f"{path}: has the same turns for {first.name} and {recording.name}; name each in it")
