"""The items of one file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import overload

from otoscope.core.errors import Problem
from otoscope.core.item import Item
from otoscope.core.target import wants_transcripts, withholds_answers
from otoscope.core.transcript import TranscriptSource


@dataclass(frozen=True, slots=True)
class ConditionRow:
    """One of several rows that state the same item, each under another condition."""

    place: str
    id: str
    condition: str
    item: str
    """The item's id, which is that of its first row."""


@dataclass(frozen=True)
class Suite:
    path: Path
    items: tuple[Item, ...]
    places: Mapping[str, str] = field(default_factory=dict)
    """The file and row of each id."""
    problems: tuple[Problem, ...] = ()
    transcripts: Mapping[tuple[str, str], TranscriptSource] = field(default_factory=dict)
    """How each was read, by the item's id and the field's name."""
    condition_rows: tuple[ConditionRow, ...] = ()
    encodings: Mapping[Path, str] = field(default_factory=dict)
    """How each of its text files that is not Unicode was read."""

    @property
    def withholds_answers(self) -> bool:
        return withholds_answers(item.target for item in self.items)

    @property
    def transcribes(self) -> bool:
        return wants_transcripts(item.target for item in self.items)

    def place(self, item: Item) -> str:
        return self.places.get(item.id, f"{self.path}, item {item.id}")

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    @overload
    def __getitem__(self, position: int) -> Item: ...
    @overload
    def __getitem__(self, position: slice) -> "Suite": ...
    def __getitem__(self, position: int | slice) -> "Item | Suite":
        return replace(self, items=self.items[position]) if isinstance(position, slice) else self.items[position]
