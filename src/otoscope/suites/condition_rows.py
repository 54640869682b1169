"""Suites with a row for each condition. Rows that differ only in their condition and what it shows are one item."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from otoscope.core.item import Item
from otoscope.core.target import ShortAnswer

_UNSET = Item(id="", question="", target=ShortAnswer(""))
_OWN_TO_A_ROW = ("id", "condition", "cluster", "tags")
_SHARED = [each.name for each in fields(Item) if each.name not in _OWN_TO_A_ROW]


@dataclass(frozen=True)
class ItemRow:
    place: str
    item: Item
    stem: str | None = None
    """Of the file that it shows: a recording, or a transcript in a recording's place."""

    @property
    def view(self) -> str:
        return (self.item.condition or "").partition("@")[0]


def group_rows(rows: Sequence[ItemRow], refuse: Callable[[ItemRow, str], None]) -> list[list[ItemRow]]:
    """The rows of each item, in the order of the file."""
    groups: list[list[ItemRow]] = []
    index: dict[tuple[object, ...], list[list[ItemRow]]] = defaultdict(list)
    for row in rows:
        item, asked = row.item, (row.item.question, row.item.answer)
        if not item.condition:
            groups.append([row])
            continue
        keys = [(asked, "id", item.id), *[(asked, "file", row.stem, item.excerpt)] * bool(row.stem)]
        found = [group for key in keys for group in index[key] if _fits(row, group)][:1]
        # A row that names no recording may belong to any, so it is matched last, and only where there is no doubt.
        found = found or [
            group
            for group in index[asked, "unrecorded" if item.recording else "any"]
            if _fits(row, group) and not (item.recording and any(other.item.recording for other in group))
        ]
        if len(found) == 1:
            found[0].append(row)
            continue
        if found:
            places = " or at ".join(group[0].place for group in found[:2])
            refuse(row, f"could belong to the item at {places}; give the rows of one item the same id")
        groups.append([row])
        for key in (*keys, (asked, "any"), *[(asked, "unrecorded")] * (not item.recording)):
            index[key].append(groups[-1])
    return groups


def joined_items(groups: Sequence[Sequence[ItemRow]]) -> list[Item]:
    several = [group for group in groups if len(group) > 1]
    # The column is either the reference, repeated in every row, or the text that each row's condition shows.
    shows = any(map(_shows_recognised_text, several))
    return [_joined(group, shows) if len(group) > 1 else group[0].item for group in groups]


def _fits(row: ItemRow, group: Sequence[ItemRow]) -> bool:
    return all(row.item.condition != other.item.condition and _agree(row, other) for other in group)


def _agree(one: ItemRow, other: ItemRow) -> bool:
    """A value that only one of them gives is no difference."""
    names = [name for name in _SHARED if name != "transcript" or "asr" not in (one.view, other.view)]
    return all(len(_stated([one.item, other.item], name)) < 2 for name in names) and all(
        other.item.tags.get(tag, value) == value for tag, value in one.item.tags.items()
    )


def _stated(items: Sequence[Item], name: str) -> list[Any]:
    found: list[Any] = []
    for item in items:
        if (value := getattr(item, name)) not in (getattr(_UNSET, name), *found):
            found.append(value)
    return found


def _shows_recognised_text(group: Sequence[ItemRow]) -> bool:
    given = {row.view: row.item.transcript for row in group if not row.item.asr_transcript}
    if not (given.get("asr") and given.get("oracle")):
        return False
    return given["asr"] != given["oracle"] or ("audio" in given and given["audio"] is None)


def _joined(group: Sequence[ItemRow], shows: bool) -> Item:
    items = [
        replace(row.item, transcript=None, asr_transcript=row.item.asr_transcript or row.item.transcript)
        if shows and row.view == "asr"
        else row.item
        for row in sorted(group, key=lambda row: row.view == "asr")
    ]
    return replace(
        group[0].item,
        **{name: next(iter(_stated(items, name)), getattr(_UNSET, name)) for name in _SHARED},
        condition=None,
        cluster=next((item.cluster for item in items if item.cluster != item.id), group[0].item.id),
        tags={tag: value for item in items for tag, value in item.tags.items()},
    )
