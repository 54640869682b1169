"""From what a suite's cell says, or from file names, to one recording's transcript."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from otoscope.core.errors import BadFile, InputError
from otoscope.core.transcript import Origin, Transcript, TranscriptSource, Turn
from otoscope.media.container import WINDOWS_PATH
from otoscope.suites.cells import unpack
from otoscope.suites.paths import Folder
from otoscope.suites.recording_folder import named_as_machine
from otoscope.suites.transcripts.contents import Contents, Corpus, Reading, WithRecognised, in_order
from otoscope.suites.transcripts.documents import read_value
from otoscope.suites.transcripts.formats import READERS, read_as, read_file
from otoscope.suites.transcripts.speakers import as_turns, labelled

# A path must never be shown to a model as if it were the words, so formats that are not read are listed too.
_SUFFIXES = (
    "|".join(suffix[1:] for suffix in READERS) + "|gz|docx?|pdf|rtf|xml|xlsx?|md|html?|trs|ass|ssa|sbv|cha|lrc|ya?ml"
)
_FILE_NAME = re.compile(rf"(.*?\.(?:{_SUFFIXES}))(?:#(.*))?", re.I)
_BARE_PATH = re.compile(r"(?=.*[a-z])(?:[a-z]:)?[\w.~-]*[/\\][\w.~/\\-]*(?:#.*)?", re.I | re.A)
_LONGEST_NAME = 4096

Files = str | Path | Sequence[str | Path]


def read_transcript(path: Files, recording: str | Path | None = None) -> Transcript:
    """The transcript in a file, or in several: one for each speaker, or words beside RTTM speaker labels.

    Of a file with many recordings, the one named like `recording` is read. `FILE#NAME` chooses one, or tiers.
    Raises `InputError`.
    """
    names = [str(each) for each in ([path] if isinstance(path, str | Path) else path)]
    with _as_input_error():
        return TranscriptReader(Path.cwd()).read_files(names, Path(recording) if recording else None)


def read_speaker_turns(path: str | Path, recording: str | Path | None = None) -> tuple[Turn, ...]:
    """Who speaks when, in order and without text, from RTTM or any transcript that has speakers and times."""
    with _as_input_error():
        turns = TranscriptReader(Path.cwd()).reading(str(path), Path(recording) if recording else None).turns
    if not all(turn.span and turn.speaker for turn in turns):
        raise InputError(f"{path}: does not give each turn a speaker and times; name an RTTM file")
    return tuple(replace(turn, text="") for turn in in_order(turns))


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None


class TranscriptReader:
    """Reads each file once, however many items name it. Faults are raised as `ValueError`."""

    def __init__(self, folder: Path | Folder) -> None:
        self._folder = folder if isinstance(folder, Folder) else Folder.of(folder)
        self._files: dict[Path, tuple[Contents, str] | str] = {}
        self._read: dict[tuple[object, ...], TranscriptSource] = {}
        self._last: dict[bool, tuple[Any, Path | None, TranscriptSource]] = {}
        self._warnings: list[str] = []
        self._told: set[str] = set()

    def new_warnings(self) -> list[str]:
        """Those that were not asked for before."""
        new = [warning for warning in dict.fromkeys(self._warnings) if warning not in self._told]
        self._told.update(new)
        self._warnings.clear()
        return new

    def read(self, value: Any, recording: Path | None, *, recognised: bool = False) -> TranscriptSource:
        """`value` is text, turns, or the names of files. `recognised` asks for a recogniser's words."""
        # The rows on one recording often spell out the same transcript, one after another.
        last = self._last.get(recognised)
        if not last or last[:2] != (value, recording) or type(last[0]) is not type(value):
            self._last[recognised] = last = value, recording, self._of_value(value, recording, recognised)
        return last[2]

    def _of_value(self, value: Any, recording: Path | None, recognised: bool) -> TranscriptSource:
        unpacked = unpack(value)
        if isinstance(unpacked, list) and unpacked and all(isinstance(entry, str) for entry in unpacked):
            entries, text = unpacked, "\n".join(unpacked)
        elif isinstance(unpacked, list | dict):
            contents = _side(read_value(unpacked), recognised)
            # Turns that stand in the row are the row's, whatever they call their session.
            named = recording and isinstance(contents, Corpus) and len(contents.recordings) > 1
            return self._joined({"": contents.select(None, recording.name if recording and named else None)})
        elif re.match(r"""\s*(\[\s*["'{]|\{\s*["'])""", text := str(value)):
            raise ValueError("must be text, a file name, or a valid list of {start, end, speaker, text}")
        else:
            entries = re.split(r"[|;\n]", text)
        names = [entry.strip() for entry in entries if entry.strip()]
        if names and all(map(self._names_file, names)):
            return self._of_files(names, recording, recognised)
        if self._names_file(text.strip()) or (isinstance(unpacked, list) and any(map(self._names_file, names))):
            return self._of_files(names if isinstance(unpacked, list) else [text.strip()], recording, recognised)
        contents, form = read_as(text, ".txt")
        reading = contents.select(None, None)
        return self._joined({"": replace(reading, form=reading.form or form)})

    def read_files(self, names: Sequence[str], recording: Path | None) -> Transcript:
        return self._of_files(names, recording, False).transcript

    def _of_files(self, names: Sequence[str], recording: Path | None, recognised: bool) -> TranscriptSource:
        if (key := (recording and recording.name, recognised, *names)) not in self._read:
            self._read[key] = self._joined({name: self.reading(name, recording, recognised) for name in names})
        return self._read[key]

    def reading(self, typed: str, recording: Path | None, recognised: bool = False) -> Reading:
        name, part = self._split(typed)
        path = self._folder.locate(name)
        if not path.is_absolute():
            raise ValueError(f"{name} {WINDOWS_PATH}")
        if path not in self._files:
            try:
                self._files[path] = read_file(path, self._folder.require_inside)
            except BadFile as error:
                self._files[path] = str(error)
            except OSError as error:
                self._files[path] = f"{path}: cannot be read ({error.strerror})"
            except ValueError as error:
                self._files[path] = f"{path}: {error}"
        if isinstance(found := self._files[path], str):
            raise ValueError(found)
        contents, form = found
        # `write_suite` names such a file, and its session, after its content: items on many recordings may share it.
        if path.parent.suffix == ".transcripts" and re.fullmatch(r"[0-9a-f]{16}\.json", path.name):
            recording = None
        try:
            reading = _side(contents, recognised).select(part, recording.name if recording else None)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        reading = replace(reading, form=reading.form or form)
        if named_as_machine(path, path.name.partition(".")[0]):
            reading = replace(reading, machine=True)
        if not (reading.wordless or any(turn.text for turn in reading.turns)):
            return replace(reading, warnings=("holds no words; export it again, unless nothing is said",))
        return reading

    def _split(self, typed: str) -> tuple[str, str | None]:
        if match := _FILE_NAME.fullmatch(typed):
            return match[1], match[2]
        name, _, part = typed.rpartition("#")
        return (name, part) if name and not os.path.exists(self._folder.path / typed) else (typed, None)  # noqa: PTH110

    def _names_file(self, text: str) -> bool:
        if len(text) > _LONGEST_NAME or "\n" in text:
            return False
        if _FILE_NAME.fullmatch(text) or _BARE_PATH.fullmatch(text):
            return True
        path = self._folder.path / self._split(text)[0].replace("\\", "/")
        return any(map(os.path.isfile, [path / "text", *[path] * bool(path.suffix or path.name == "text")]))

    def _joined(self, readings: dict[str, Reading]) -> TranscriptSource:
        files, form = tuple(filter(None, readings)), " and ".join(dict.fromkeys(r.form for r in readings.values()))
        labels = [turn for reading in readings.values() if reading.wordless for turn in reading.turns]
        spoken = {name: reading for name, reading in readings.items() if not reading.wordless}
        if not spoken:
            raise ValueError(
                f"{', '.join(readings)} has speaker labels but no words; list it beside a timed transcript, "
                "as in words.ctm|speakers.rttm".lstrip()
            )
        joined = next(iter(spoken.values())) if len(spoken) == 1 else _one_for_each_speaker(spoken)
        if labels:
            try:
                readings = readings | {" with ".join(readings): (joined := labelled(joined, labels))}
            except ValueError as error:
                raise ValueError(f"{' with '.join(readings)} {error}") from None
        for name, reading in readings.items():
            self._warnings += [f"{name} {warning}".lstrip() for warning in reading.warnings]
        origins = {Origin.MACHINE if each.machine else each.origin for each in spoken.values()}
        origin = Origin.MACHINE if Origin.MACHINE in origins else origins.pop() if len(origins) == 1 else Origin.GIVEN
        return TranscriptSource(files, form, Transcript(tuple(joined.turns), origin))


def _side(contents: Contents, recognised: bool) -> Contents:
    if isinstance(contents, WithRecognised):
        return contents.recognised if recognised else contents.reference
    return contents


def _one_for_each_speaker(readings: dict[str, Reading]) -> Reading:
    """A file that does not name its speaker, or names it as another file does, is a speaker of its own."""
    if untimed := next((name for name, each in readings.items() if not all(turn.span for turn in each.turns)), None):
        raise ValueError(f"{untimed} has no times, so its turns cannot be put in order with another file's; give one")
    uses = Counter(speaker for each in readings.values() for speaker in {turn.speaker for turn in each.turns})
    stems = Counter(Path(name).stem for name in readings)
    turns: list[Turn] = []
    words: list[Turn] = []
    by_word = all(each.words for each in readings.values())
    for name, each in readings.items():
        own = Path(name).stem if stems[Path(name).stem] == 1 else name
        for turn in each.words if by_word else each.turns:
            if turn.speaker is None or (each.own_speakers and uses[turn.speaker] > 1):
                turn = replace(turn, speaker=" ".join(filter(None, [own, turn.speaker])))
            (words if by_word else turns).append(turn)
    return Reading(as_turns(words) if by_word else in_order(turns), words)
