"""A run's items, or those that `--where` selects, as a suite that runs or as chat messages for fine-tuning."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from otoscope.analysis.outcomes import lead_condition
from otoscope.analysis.summary import Summary
from otoscope.conditions.prompts import DEFAULT, find_prompt
from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.core.target import LETTERS, Choice
from otoscope.storage.files import to_json
from otoscope.suites.write import as_row

Row = Mapping[str, Any]

_OF_A_RESULT = ("condition", "outcome", "cause", "basis", "error_kind", "id", "cluster")
_MOST_LISTED = 20


def _as_chat(item: Item, folder: Path) -> dict[str, Any]:
    """In the form of transformers' chat templates, with the wording that a run would ask it in."""
    row = as_row(item, folder)
    stretch = {name: row[name] for name in ("audio_start", "audio_end") if name in row}
    media = [{"type": kind, kind: row[kind], **stretch} for kind in ("video", "audio") if kind in row]
    asked = {"type": "text", "text": find_prompt(DEFAULT).wording(item).question(item)}
    answer = LETTERS[min(item.target.right_options)] if isinstance(item.target, Choice) else item.answer
    said = [{"type": "text", "text": answer}]
    return {
        "id": item.id,
        "messages": [{"role": "user", "content": [*media, asked]}, {"role": "assistant", "content": said}],
    }


ITEM_FORMATS: Mapping[str, tuple[str, Callable[[Item, Path], Row]]] = {
    "jsonl": ("suite.jsonl", as_row),
    "chat": ("chat.jsonl", _as_chat),
}
"""For each, the file's name and its rows."""


def export_items(formats: Sequence[str], items: Sequence[Item], folder: Path) -> dict[str, bytes]:
    """Each file's content, for a place in `folder`. Recordings are named where they lie, and not copied."""
    chosen = (ITEM_FORMATS[name] for name in formats if name in ITEM_FORMATS)
    return {name: b"".join(to_json(row(item, folder)) for item in items) for name, row in chosen}


def select_items(summary: Summary, results: Sequence[Row], where: Sequence[str]) -> list[Item]:
    """An item must match each name, in any of the values given for it. Its cause becomes a tag."""
    wanted: dict[str, set[str]] = defaultdict(set)
    for term in where:
        name, equals, value = map(str.strip, term.partition("="))
        if not equals:
            raise InputError(f"--where {term}: write NAME=VALUE, such as outcome=wrong or cause=misheard")
        wanted[name].add(value)
    rows = [{**row["tags"], **{name: row.get(name) for name in _OF_A_RESULT}} for row in results]
    for name, values in wanted.items():
        _require_known(name, values, rows)
    # Without a condition, an outcome is that of the model in use.
    if wanted.keys() & {"outcome", "basis", "error_kind"}:
        wanted.setdefault("condition", {lead_condition(summary) or ""})
    matching = {row["id"]: row for row in rows if all(row.get(name) in values for name, values in wanted.items())}
    if not matching:
        raise InputError(f"no item matches all of --where {' --where '.join(where)}; leave one out")
    causes = {key: {"cause": row["cause"]} if row["cause"] else {} for key, row in matching.items()}
    return [replace(item, tags={**causes[item.id], **item.tags}) for item in summary.items if item.id in matching]


def _require_known(name: str, values: set[str], rows: Sequence[Row]) -> None:
    known = sorted({str(row[name]) for row in rows if row.get(name)})
    if not known and name == "cause":
        raise InputError("--where cause: no item has a cause; otoscope diagnose gives one to each that fails")
    if not known:
        names = sorted({each for row in rows for each, value in row.items() if value})
        raise InputError(f"--where {name}: no result or tag has that name; choose among {', '.join(names)}")
    if unknown := values - set(known):
        raise InputError(
            f"--where {name}={min(unknown)}: no item has that; choose among {', '.join(known[:_MOST_LISTED])}"
        )
