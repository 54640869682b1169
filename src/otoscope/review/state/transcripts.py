"""The transcripts of a suite under review, each with its file of corrections."""

import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.span import Span
from otoscope.core.target import Target
from otoscope.core.transcript import Origin
from otoscope.review.recordings import blank_item
from otoscope.storage.files import digest_of
from otoscope.storage.journal import Conflict
from otoscope.suites.corrections import (
    FOLDER,
    Corrections,
    Step,
    Turns,
    read_corrections,
    stored_excerpt,
    stored_turns,
    write_corrections,
    writing,
)
from otoscope.suites.paths import real
from otoscope.suites.turn_changes import Changes, Grounds
from otoscope.suites.write import relative_path

_RECOGNISER = "a recogniser"


class OpenTranscript:
    """`media` is an item that it belongs to. The file is written at the first change."""

    def __init__(self, path: Path, media: Item) -> None:
        self.path, self.media = path, media
        self.stamp: object = None
        self._corrections: Corrections | None = None
        self._changes: dict[int, Changes] = {}
        self._grounds: dict[str, tuple[Target, Grounds]] = {}
        self._outdated: dict[str, tuple[int, bool]] = {}

    @property
    def corrections(self) -> Corrections:
        if self._corrections is None:
            given = self.media.transcript
            original = given or self.media.asr_transcript
            turns = stored_turns(original.turns if original else ())
            self._corrections = Corrections(
                format=1,
                recording=relative_path(self.media.recording, self.path.parent) if self.media.recording else None,
                excerpt=stored_excerpt(self.media.excerpt),
                words_by=_RECOGNISER if given is None or given.origin is Origin.MACHINE else None,
                turns=turns,
                original=turns,
            )
        return self._corrections

    @property
    def revision(self) -> int:
        return len(self.corrections.steps) if self.stamp else 0

    @property
    def version(self) -> str:
        return digest_of([self.revision, [turn.text for turn in self.corrections.turns]])[:16]

    @property
    def origin(self) -> Origin:
        """Also of one that was checked before it came to this suite."""
        given, origin = self.media.transcript, self.corrections.origin
        return given.origin if given and origin is Origin.GIVEN else origin

    def refresh(self) -> bool:
        """Take in what another process has written. Returns whether there was anything."""
        if (stamp := self._stat()) == self.stamp:
            return False
        self._take(read_corrections(self.path) if stamp else None, stamp)
        self._outdated = {}
        return True

    def change(self, version: str, reviewer: str, action: str, turns: Turns, checked_by: str | None) -> None:
        """It is on the disk when this returns."""
        self._write(version, reviewer, action, turns, checked_by, None)

    def undo(self, version: str, reviewer: str) -> None:
        steps = self.corrections.steps
        undone = {step.undoes for step in steps}
        last = next((at for at in reversed(range(len(steps))) if steps[at].undoes is None and at not in undone), None)
        if last is None:
            raise InputError("there is nothing to undo")
        if (step := steps[last]).reviewer.casefold() != reviewer.casefold():
            raise InputError(f"the last change is {step.reviewer}'s; correct the turn again instead")
        self._write(version, reviewer, "undo", step.before(self.corrections.turns), step.was_checked_by, last)

    def changes(self, since: int) -> Changes:
        if since not in self._changes:
            self._changes[since] = self.corrections.changes(since)
        return self._changes[since]

    def grounds(self, item: Item) -> Grounds:
        """An item that was edited, or read anew, has another target object; one that was only tagged has not."""
        if (known := self._grounds.get(item.id)) is None or known[0] is not item.target:
            known = self._grounds[item.id] = item.target, Grounds.of(item)
            self._outdated.pop(item.id, None)
        return known[1]

    def has_changed_under(self, item: Item, since: int) -> bool:
        """Whether what was decided on `item` after `since` steps no longer holds."""
        if since >= self.revision:
            return False
        grounds = self.grounds(item)
        if (known := self._outdated.get(item.id)) is None or known[0] != since:
            known = self._outdated[item.id] = since, self.changes(since).bears_on(grounds)
        return known[1]

    def _write(
        self, version: str, reviewer: str, action: str, turns: Turns, checked_by: str | None, undoes: int | None
    ) -> None:
        with writing(self.path):
            if self._stat() != self.stamp or version != self.version:
                raise Conflict("this transcript was changed in another tab, or by another reviewer")
            now = self.corrections
            if (turns, checked_by) == (now.turns, now.checked_by) and undoes is None:
                return
            start = _shared(now.turns, turns)
            end = _shared(now.turns[start:][::-1], turns[start:][::-1])
            step = Step(
                reviewer=reviewer,
                time=datetime.now(UTC).isoformat(timespec="seconds"),
                action=action,
                at=start,
                added=len(turns) - start - end,
                removed=now.turns[start : len(now.turns) - end],
                was_checked_by=now.checked_by,
                undoes=undoes,
            )
            after = now.model_copy(update={"turns": turns, "checked_by": checked_by, "steps": (*now.steps, step)})
            write_corrections(self.path, after)
            self._take(after, self._stat())
        # Only the items that this step bears on need to be looked at again; and all outdated ones, where a
        # name may have come back or a doubt was settled.
        last = Changes(now.turns, turns)
        mends = last.renamed or any(turn.doubtful for turn in step.removed)
        self._outdated = {
            key: (since, outdated)
            for key, (since, outdated) in self._outdated.items()
            if not ((outdated and mends) or last.bears_on(self._grounds[key][1]))
        }

    def _take(self, corrections: Corrections | None, stamp: object) -> None:
        self._corrections, self.stamp, self._changes = corrections, stamp, {}

    def _stat(self) -> object:
        try:
            found = self.path.stat()
        except FileNotFoundError:
            return None
        return found.st_ino, found.st_size, found.st_mtime_ns


class Transcripts:
    """Rows share a transcript where they name one file of corrections, or have the same turns for the same sound."""

    def __init__(self, suite: Path) -> None:
        self._home = Path(os.path.realpath(suite.absolute().parent))
        self._folder = self._home / suite.with_suffix(".transcripts").name
        self.all: dict[Path, OpenTranscript] = {}
        self._of: dict[str, OpenTranscript] = {}
        self._paths: dict[object, Path] = {}
        self._links: dict[Path, str] = {}
        self._numbers: dict[object, int] = {}

    def of(self, item_id: str) -> OpenTranscript | None:
        return self._of.get(item_id)

    def link(self, transcript: OpenTranscript) -> str:
        """As a row names its file."""
        if transcript.path not in self._links:
            self._links[transcript.path] = relative_path(transcript.path, self._home)
        return self._links[transcript.path]

    def refresh(self) -> bool:
        return sum(each.refresh() for each in self.all.values()) > 0

    def index(self, items: Iterable[Item]) -> None:
        """`items` are as their rows are written."""
        earlier, self.all, self._of = self.all, {}, {}
        alike: dict[tuple[Path | None, Span | None, int], OpenTranscript] = {}
        by_identity: dict[int, int] = {}
        with_turns = [item for item in items if item.transcript or item.asr_transcript or item.corrections]
        for item in sorted(with_turns, key=lambda item: (not item.corrections, _shows_asr(item), not item.recording)):
            # Hashing a transcript reads all its turns, and many rows have the same one.
            if id(original := item.transcript or item.asr_transcript) not in by_identity:
                by_identity[id(original)] = self._numbers.setdefault(original, len(self._numbers))
            key = item.recording, item.excerpt, by_identity[id(original)]
            found = None if item.corrections else alike.get(key)
            if not (found or item.corrections or item.recording) and item.condition:
                # The row of one condition may leave the recording to the rows of the others.
                found = next((each for (_, _, number), each in alike.items() if number == key[2]), None)
            if not found and _shows_asr(item) and not item.corrections:
                continue
            if not found:
                path = item.corrections.path if item.corrections else self._paths.get(key) or self._path_for(item)
                self._paths[key] = path
                found = self.all.setdefault(path, earlier.get(path) or OpenTranscript(path, item))
            self._of[item.id] = alike[key] = found
            found.grounds(item)  # Now, so that the first correction is as quick as the rest.
        for folder in {path.parent for path in self.all if path.parent.name == FOLDER}:
            for path in sorted(set(folder.glob("[!.]*.json")) - self.all.keys()):
                if found := earlier.get(path) or _without_items(path):
                    self.all[path] = found
        self.refresh()

    def _path_for(self, item: Item) -> Path:
        original = item.transcript or item.asr_transcript
        turns = [(turn.speaker, turn.text, repr(turn.span)) for turn in original.turns] if original else []
        sound = item.recording and relative_path(item.recording, self._home)
        name = f"{item.recording.stem[:40]}-" if item.recording else ""
        return self._folder / f"{name}{digest_of([sound, stored_excerpt(item.excerpt), turns])[:12]}.corrections.json"


def _without_items(path: Path) -> OpenTranscript | None:
    """An annotated recording whose doubtful turns may have left nothing to ask."""
    found = read_corrections(path)
    if found.recording and any(turn.doubtful for turn in found.original):
        recording = real(path.parent / found.recording)
        return OpenTranscript(path, blank_item(recording)) if recording.is_file() else None
    return None


def _shows_asr(item: Item) -> bool:
    """In the row of such a condition, `transcript` may be the recogniser's text."""
    return (item.condition or "").partition("@")[0] == "asr" and not item.asr_transcript


def _shared(one: Sequence[object], other: Sequence[object]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a is not b and a != b), min(len(one), len(other)))
