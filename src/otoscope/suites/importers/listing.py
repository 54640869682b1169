"""Releases that list their questions one to a record, as JSON, JSON Lines or Parquet."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from otoscope.core.errors import BadFile, Problem
from otoscope.core.item import Item
from otoscope.storage.files import from_json
from otoscope.suites.importers.base import ImportedQuestion
from otoscope.suites.importers.record import as_record
from otoscope.suites.importers.release import Release
from otoscope.suites.tables.parquet import parquet_records

Placed = tuple[str, object]
"""A record, after the file and position at which it stands."""


def records(release: Release, layouts: Sequence[str]) -> Iterator[Placed | Problem]:
    """Those in the files of the first of `layouts`, which are globs, that the release has."""
    names = next((found for layout in layouts if (found := release.names(layout))), [])
    if not names:
        yield Problem(str(release.folder), f"holds none of {', '.join(layouts)}")
    yield from _missing_shards(release, names)
    for name in names:
        number = 0
        try:
            for number, record in enumerate(_read(release, name), 1):
                yield f"{release.place(name)}, record {number}", record
            if not number:
                raise ValueError("holds no questions")
        except (BadFile, ValueError) as error:
            cause = error.problems[0].message if isinstance(error, BadFile) else error
            yield Problem(release.place(name), f"after record {number}, {cause}" if number else str(cause))


def numbered(placed: Iterable[Placed | Problem], field: str = "id") -> Iterator[Placed | Problem]:
    """A record without the id `field` gets its position there, from 1."""
    positions = count(1)
    for each in placed:
        if isinstance(each, Problem):
            yield each
        else:
            (place, record), own = each, {field: next(positions)}
            yield place, own | record if isinstance(record, dict) else record


def questions(
    placed: Iterable[Placed | Problem], item_of: Callable[[dict[str, Any]], Item]
) -> Iterator[ImportedQuestion | Problem]:
    """`item_of` raises `ValueError` for a record that must be left out."""
    seen: Counter[str] = Counter()
    for each in placed:
        if isinstance(each, Problem):
            yield each
            continue
        place, record = each
        try:
            if isinstance(record, ValueError):
                raise record
            item = item_of(as_record(record))
        except ValueError as error:
            yield Problem(place, str(error))
            continue
        seen[item.id] += 1
        if (times := seen[item.id]) > 1:
            yield Problem(place, f"repeats the id {item.id}, and counts again as {item.id}-{times}", warning=True)
            item = replace(item, id=f"{item.id}-{times}")
        yield ImportedQuestion(place, item)


def _read(release: Release, name: str) -> Iterable[object]:
    if name.endswith(".parquet"):
        return parquet_records(release.file(name))
    text = release.text(name)
    if not text.lstrip().startswith("["):
        return (_line(line) for line in text.split("\n") if line.strip())
    try:
        return list(from_json(text, parse_float=str))
    except ValueError as error:
        raise ValueError(f"is not valid JSON ({error})") from None


def _line(line: str) -> object:
    """The fault in place of a record, so that the lines after it are still read."""
    try:
        return from_json(line, parse_float=str)
    except ValueError as error:
        return ValueError(f"is not valid JSON ({error})")


def _missing_shards(release: Release, names: Sequence[str]) -> Iterator[Problem]:
    """The hub's shards are named NAME-00000-of-00003.parquet, so a part of them does not pass for the whole."""
    shards = (re.fullmatch(r"(.*-)\d{5}-of-(\d{5})(.*)\.parquet", name) for name in names)
    for stem, total in dict.fromkeys((shard[1], shard[2]) for shard in shards if shard):
        for start in (f"{stem}{number:05d}-of-{total}" for number in range(int(total))):
            if not any(name.startswith(start) for name in names):
                yield Problem(release.place(f"{start}.parquet"), "is missing, with all its questions")
