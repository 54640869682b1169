"""A person's corrections of a transcript. They have a file of their own, so the original is never written."""

import math
import os
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from otoscope.core.errors import BadFile
from otoscope.core.item import CorrectionsLink, Item
from otoscope.core.span import Span
from otoscope.core.transcript import Origin, Transcript, Turn
from otoscope.storage.files import replacing, sync_folder
from otoscope.storage.locks import locked
from otoscope.suites.cells import complaints
from otoscope.suites.paths import Folder
from otoscope.suites.text import bad_file, read_text
from otoscope.suites.turn_changes import Changes, Grounds

FIELD = "transcript_corrections"
FOLDER = "corrections"
"""In the folder of `build annotate`."""
_PATIENCE = 30


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class StoredTurn(_Stored):
    speaker: str | None = None
    span: tuple[float, float] | None = None
    text: str
    doubtful: bool = False

    @classmethod
    def of(cls, turn: Turn) -> Self:
        span = (turn.span.start, turn.span.end) if turn.span else None
        return cls(speaker=turn.speaker, span=span, text=turn.text, doubtful=turn.doubtful)

    def load(self) -> Turn:
        return Turn(self.text, self.speaker, self.span and Span(*self.span), self.doubtful)


Turns = tuple[StoredTurn, ...]


class Step(_Stored):
    """One action. It put `added` turns in the place of `removed`, from position `at`."""

    reviewer: str
    time: str
    action: str
    at: int
    added: int
    removed: Turns
    was_checked_by: str | None = None
    undoes: int | None = None
    """The position of the step that it takes back."""

    def before(self, turns: Turns) -> Turns:
        return turns[: self.at] + self.removed + turns[self.at + self.added :]


class Corrections(_Stored):
    format: Literal[1]
    recording: str | None = None
    """From this file's folder."""
    excerpt: tuple[float, float | None] | None = None
    """The stretch of the recording that the turns are of. Their times count from its start."""
    words_by: str | None = None
    speakers_by: str | None = None
    """The machines behind the original, where a person did not write it."""
    checked_by: str | None = None
    """Who has heard the recording and found that `turns` are what is said."""
    turns: Turns
    original: Turns
    steps: tuple[Step, ...] = ()

    @property
    def touched(self) -> bool:
        return bool(self.checked_by) or self.turns != self.original

    @property
    def origin(self) -> Origin:
        """A machine's words stay a machine's until all of them are checked, however many were corrected."""
        if self.checked_by or self.words_by:
            return Origin.CHECKED if self.checked_by else Origin.MACHINE
        return Origin.CORRECTED if self.touched else Origin.GIVEN

    def changes(self, since: int) -> Changes:
        """From the turns as they were after that many steps."""
        turns = self.turns
        for step in reversed(self.steps[since:] if since else ()):
            turns = step.before(turns)
        return Changes(turns if since else self.original, self.turns)

    def transcript(self) -> Transcript:
        turns = [turn.load() for turn in self.turns]
        if self.speakers_by and not (self.words_by or self.checked_by):
            turns = [replace(turn, speaker=None) for turn in turns]
        return Transcript(tuple(turns), self.origin)


def stored_turns(turns: Iterable[Turn]) -> Turns:
    return tuple(map(StoredTurn.of, turns))


def stored_excerpt(excerpt: Span | None) -> tuple[float, float | None] | None:
    return (excerpt.start, excerpt.end if math.isfinite(excerpt.end) else None) if excerpt else None


def read_corrections(path: Path) -> Corrections:
    if not os.path.isfile(path):  # noqa: PTH113 - never raises
        raise bad_file(path, f"is not there; put it back, or remove {FIELD}")
    try:
        return Corrections.model_validate_json(read_text(path))
    except ValidationError as error:
        if any(each["loc"] == ("format",) and isinstance(each["input"], int) for each in error.errors()):
            raise bad_file(path, "has a newer format than 1; upgrade Otoscope") from None
        raise bad_file(path, f"is no file of corrections ({complaints(error)[0].lstrip(': ')}); fix it") from None


def write_corrections(path: Path, corrections: Corrections) -> None:
    """The caller holds `writing(path)`."""
    with replacing(path) as file:
        file.write(corrections.model_dump_json(indent=1, exclude_defaults=True).encode() + b"\n")
    sync_folder(path.parent)


def writing(path: Path) -> AbstractContextManager[None]:
    """Several suites, each with its own reviewers, may share one file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return locked(path.with_name(".lock"), f"writing {path}", wait=_PATIENCE)


def link_of(typed: str, folder: Folder) -> CorrectionsLink:
    """From a row's field, which is `FILE`, or `FILE#N` for a question that was written after N steps."""
    name, steps = match.groups() if (match := re.fullmatch(r"(.+)#([0-9]{1,9})", typed)) else (typed, 0)
    return CorrectionsLink(folder.locate(name), int(steps))


class CorrectionsReader:
    """Reads each file once, however many rows name it."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._read: dict[Path, tuple[Corrections, Transcript | None]] = {}
        self._changes: dict[CorrectionsLink, Changes] = {}
        self._compared: dict[tuple[Path, int], Transcript] = {}

    def require(self, path: Path, item: Item, named: Path | None = None) -> None:
        """Raises `ValueError` unless `path` holds corrections of this item's sound."""
        if path not in self._read:
            try:
                found = read_corrections(path)
            except BadFile as error:
                raise ValueError(str(error)) from None
            self._read[path] = found, found.transcript() if found.touched else None
        found = self._read[path][0]
        stems = {each.stem for each in (item.recording, named) if each}
        if stems and found.recording and Path(found.recording).stem not in stems:
            raise ValueError(f"{path} corrects the transcript of {Path(found.recording).name}; remove {FIELD}")
        if stems and found.excerpt != stored_excerpt(item.excerpt):
            raise ValueError(f"{path} was made for another audio_start and audio_end; restore them, or remove {FIELD}")

    def corrected(self, link: CorrectionsLink) -> Transcript | None:
        """Of a link that was applied, unless nobody has touched it."""
        return self._read[link.path][1]

    def applied(self, item: Item, named: Path | None) -> Item:
        """`item` with its corrected reference. `asr_transcript` stays the machine's own. Raises `ValueError`."""
        link = item.corrections
        assert link
        self.require(path := link.path, item, named)
        (found, corrected), item = self._read[path], replace(item, corrections=None)
        if corrected is None:
            return item
        if item.tags.get("review") not in ("accepted", "edited") and link.revision < len(found.steps):
            if link not in self._changes:
                self._changes[link] = found.changes(link.revision)
            if self._changes[link].bears_on(Grounds.of(item)):
                self._warn(f"depends on a turn that was corrected since, as may others that name {path}; review them")
        if item.transcript is None and not found.checked_by:
            self._warn(
                f"{path} is partly corrected, and is not a reference transcript until it is marked as checked in review"
            )
            return item
        if item.transcript and (key := (path, id(item.transcript))) not in self._compared:
            self._compared[key] = item.transcript
            if [turn.text for turn in item.transcript.turns] != [turn.text for turn in found.original]:
                self._warn(
                    f"the transcript has changed since it was corrected; {path} is used until you remove {FIELD}"
                )
        return replace(item, transcript=corrected)
