"""What a transcript file holds. Its readers raise `ValueError`, with words that follow the file's name."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Protocol

from otoscope.core.span import Span
from otoscope.core.transcript import Origin, Turn
from otoscope.suites.cells import as_seconds

_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Reading:
    """What one file says of one recording."""

    turns: Sequence[Turn]
    words: Sequence[Turn] = ()
    """The same, a word at a time, where the file times each."""
    wordless: bool = False
    """The turns say only who speaks when."""
    own_speakers: bool = False
    """Its speakers are named after tiers or channels, which another file may number alike."""
    warnings: tuple[str, ...] = ()
    form: str = ""
    """The tool or layout, where the file's suffix does not tell it."""
    machine: bool = False
    """The form is a recogniser's own."""
    origin: Origin = Origin.GIVEN
    """As its turns state it."""


class Contents(Protocol):
    def select(self, part: str | None, recording: str | None) -> Reading:
        """`part` is what follows `#` after the file's name; `recording` is a file name."""


@dataclass(frozen=True)
class Single:
    """A file that has one recording, and does not name it."""

    reading: Reading

    def select(self, part: str | None, recording: str | None) -> Reading:
        if part:
            raise ValueError(f"has no parts to choose from; remove #{part}")
        return self.reading


@dataclass
class Corpus:
    """A file whose lines each name their recording."""

    recordings: Mapping[str, Reading]
    files: Mapping[str, str] = field(default_factory=dict)
    """The path of a recording's sound, where it is stated."""
    excerpts: Mapping[str, Reading] = field(default_factory=dict)
    """Utterances and cuts, timed from their own start, since each may have been saved as a file."""

    def __post_init__(self) -> None:
        self._by_stem: dict[str, set[str]] = {}
        for name, path in [*zip(self.recordings, self.recordings, strict=True), *self.files.items()]:
            if name in self.recordings:
                self._by_stem.setdefault(_stem(path), set()).add(name)

    def select(self, part: str | None, recording: str | None) -> Reading:
        names = [part] if part else [recording, PurePosixPath(recording).stem] if recording else []
        for name in names:
            if found := self.recordings.get(name) or self.excerpts.get(name):
                return found
        # ES2002a.Mix-Headset.wav is one microphone's recording of ES2002a.
        for name in [*names[-1:], *(re.sub(r"\.[^\W\d][^.]*$", "", each) for each in names[1:])]:
            if len(alike := self._by_stem.get(_stem(name), ())) == 1:
                return self.recordings[next(iter(alike))]
        if part and self.recordings.keys() <= {""}:
            raise ValueError(f"has no parts to choose from; remove #{part}")
        if part:
            raise ValueError(f"has no recording '{part}'; choose from {some_of(self.recordings)}")
        if not self.recordings:
            return Reading(())
        if len(self.recordings) > 1:
            wanted = f"and it is not clear which is '{names[-1]}'" if names else "and the row names none"
            raise ValueError(
                f"holds {len(self.recordings)} recordings ({some_of(self.recordings)}), {wanted}; "
                "choose one by adding #NAME to the file's name"
            )
        ((name, only),) = self.recordings.items()
        if name and names:
            raise ValueError(
                f"is about '{name}', not '{names[-1]}'; if they are the same recording, add #{name} to the file's "
                "name where you give it, or rename the session in the file"
            )
        return only


@dataclass(frozen=True)
class WithRecognised:
    """A file that has a recogniser's words beside the reference."""

    reference: Contents
    recognised: Contents

    def select(self, part: str | None, recording: str | None) -> Reading:
        return self.reference.select(part, recording)


def _stem(path: str) -> str:
    """Only a suffix that is a media format's goes: the dot of `ES2002a.Headset-0` is part of its name.

    Tools write underscores for spaces, and file systems differ in case and in how they store accents.
    """
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", path)[-1]).casefold().replace(" ", "_")
    return re.sub(r"\.(wav|flac|mp[34]|m4a|aac|aiff?|wma|sph|ogg|opus|webm|mkv|mov|avi|amr)$", "", name)


def some_of(names: Collection[str]) -> str:
    return ", ".join(list(names)[:_NAMES_SHOWN]) + (", ..." if len(names) > _NAMES_SHOWN else "")


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """Numbered as an editor numbers them. Files that were joined have a byte order mark within."""
    return enumerate(re.split(r"\r*\n|\r", text.replace("\ufeff", "")), 1)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Says where in the file a fault lies."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def span_between(start: object, end: object) -> Span:
    span = Span(as_seconds(start), as_seconds(end))
    if span.duration < 0:
        raise ValueError("ends before it starts; fix its times")
    return span


def span_lasting(start: object, duration: object) -> Span:
    return Span(first := as_seconds(start), round(first + as_seconds(duration), 6))


def in_order(turns: Sequence[Turn]) -> list[Turn]:
    """By their start, if each has one."""
    timed = all(turn.span for turn in turns)
    return sorted(turns, key=lambda turn: turn.span.start if timed and turn.span else 0)
