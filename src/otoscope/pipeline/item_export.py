"""A run's items, or those that `--where` selects, as a suite that runs or as chat messages for fine-tuning."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from otoscope.analysis.outcomes import lead_among
from otoscope.analysis.summary import Summary
from otoscope.conditions.prompts import DEFAULT, find_prompt
from otoscope.core.calls import as_json
from otoscope.core.errors import InputError
from otoscope.core.item import EarlierTurn, Item
from otoscope.core.request import MessageRole
from otoscope.core.score import Outcome
from otoscope.core.target import LETTERS, Calls, Choice, Form, Rubric
from otoscope.pipeline.exported_media import ExportedMedia
from otoscope.scoring.structured.matching import right_values
from otoscope.scoring.structured.schema import read_schema
from otoscope.storage.files import to_json
from otoscope.suites.tools import tools_row
from otoscope.suites.write import as_row

Row = Mapping[str, Any]

CAUTION = "A model that is trained on them can no longer be tested on them"
NOTICE = (
    f"suite.jsonl and chat.jsonl hold test items, and media/ their recordings.\n{CAUTION}.\n"
    "To find such items in training data: otoscope build overlap SUITE TRAINING_DATA\n"
)
_OF_A_RESULT = ("condition", "outcome", "cause", "basis", "error_kind", "id", "cluster")
_NO_ANSWER = {str(each) for each in Outcome if each.scored and not each.answered}
_MOST_LISTED = 20


def _as_row(item: Item, media: ExportedMedia) -> Row:
    digest = media.digest(item)
    return as_row(media.with_copies(item, cut=False), media.exports) | ({"recording_sha256": digest} if digest else {})


def _as_chat(item: Item, media: ExportedMedia) -> Row:
    """In the form of transformers' chat templates, with the wording that a run would ask it in."""
    asked = {"role": "user", "content": _asked(item, media)}
    system = [{"role": "system", "content": _content([("text", item.system)], media)}] * bool(item.system)
    history = media.with_copies(item, cut=True).history if item.history else ()
    messages = [*system, *(_message(turn, media) for turn in history), asked]
    messages += [_message(reply, media)] if (reply := _right_reply(item)) else []
    row = {"id": item.id, "question": item.question, "recording_sha256": media.digest(item), "messages": messages}
    tools = [{"type": "function", "function": tool} for tool in tools_row(item.tools)]
    return row | ({"tools": tools} if tools else {})


def _right_reply(item: Item) -> EarlierTurn | None:
    """A rubric gives none, nor does an item for which no call is right."""
    match target := item.target:
        case Rubric() | Calls(calls=()):
            return None
        case Calls():
            schemas = {tool.name: tool.parameters for tool in item.tools}
            calls = (
                replace(call, arguments=as_json(_first_right(call.arguments, schemas.get(call.name), in_call=True)))
                for call in target.calls
            )
            return EarlierTurn(MessageRole.ASSISTANT, tool_calls=tuple(calls))
        case Form():
            form = dict.fromkeys(json.loads(target.answer)) | _first_right(target.answer, target.schema, in_call=False)
            return EarlierTurn(MessageRole.ASSISTANT, as_json(form))
        case Choice() if target.right_options:
            return EarlierTurn(MessageRole.ASSISTANT, LETTERS[min(target.right_options)])
    return EarlierTurn(MessageRole.ASSISTANT, item.answer)


def _first_right(expected: str, schema: str | None, *, in_call: bool) -> Any:
    """A list of accepted values is no reply to learn from."""
    return right_values(json.loads(expected), read_schema(schema), in_call=in_call)[0]


def _message(turn: EarlierTurn, media: ExportedMedia) -> Row:
    content = _content([("audio", turn.audio) if turn.audio else ("text", turn.text)], media)
    calls = [
        {"type": "function", "function": {"name": call.name, "arguments": json.loads(call.arguments)}}
        | ({"id": call.id} if call.id else {})
        for call in turn.tool_calls
    ]
    further = {"tool_calls": calls, "tool_call_id": turn.call_id}
    return {"role": str(turn.role), "content": content} | {name: value for name, value in further.items() if value}


def _asked(item: Item, media: ExportedMedia) -> list[dict[str, str]]:
    wording, parts = find_prompt(DEFAULT).wording(item), list[tuple[str, str | Path | None]]()
    if not media.digest(item):
        raise InputError(
            f"item '{item.id}' had no recording in this run, and chat messages need one; "
            "run the suite with its recordings, or use --export jsonl"
        )
    for clip in item.clips:
        parts += [("text", clip.label), ("audio", media.clip(item, clip.span))]
    if not item.clips_only:
        copied = media.with_copies(item, cut=True)
        parts += [("text", wording.recording if item.clips else None), ("video", copied.video), ("audio", copied.audio)]
    return _content([*parts, ("text", wording.question(item))], media)


def _content(parts: Sequence[tuple[str, str | Path | None]], media: ExportedMedia) -> list[dict[str, str]]:
    return [
        {"type": kind, kind: part if isinstance(part, str) else Path(os.path.relpath(part, media.exports)).as_posix()}
        for kind, part in parts
        if part
    ]


ITEM_FORMATS: Mapping[str, tuple[str, Callable[[Item, ExportedMedia], Row]]] = {
    "jsonl": ("suite.jsonl", _as_row),
    "chat": ("chat.jsonl", _as_chat),
}
"""For each, the file's name and its rows."""


def export_items(formats: Sequence[str], items: Sequence[Item], media: ExportedMedia) -> dict[str, bytes]:
    """Each file's content. The recordings that it names are in place by then."""
    chosen = (ITEM_FORMATS[name] for name in formats if name in ITEM_FORMATS)
    return {name: b"".join(to_json(row(item, media)) for item in items) for name, row in chosen}


@dataclass(frozen=True)
class Selection:
    items: list[Item]
    notes: list[str]
    """What the user may not expect of it."""


def select_items(summary: Summary, results: Sequence[Row], where: Sequence[str]) -> Selection:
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
    notes = []
    if wanted.keys() & {"outcome", "basis", "error_kind"} and "condition" not in wanted:
        wanted["condition"] = {condition := _in_use(summary)}
        if len(summary.conditions) > 1:
            notes.append(f"Selected by the results under {condition}; for others, add --where condition=NAME")
    if not (matching := _matching(rows, wanted)):
        raise InputError(f"no item matches all of --where {' --where '.join(where)}; leave one out")
    if Outcome.WRONG in wanted.get("outcome", ()):
        others = _matching(rows, wanted | {"outcome": _NO_ANSWER})
        if left := [row["outcome"] for key, row in others.items() if key not in matching]:
            terms = " ".join(f"--where outcome={name}" for name in sorted(set(left)))
            notes.append(f"{len(left)} more failed without giving an answer; to export them too, add {terms}")
    # One row may state the weight of its whole dimension, and that row may be left out.
    weighted = (item for item in summary.items if item.dimension_weight is not None)
    weights = {item.tags.get("dimension"): item.dimension_weight for item in weighted}
    causes = {key: {"cause": row["cause"]} if row["cause"] else {} for key, row in matching.items()}
    items = [
        replace(item, tags={**causes[item.id], **item.tags}, dimension_weight=weights.get(item.tags.get("dimension")))
        for item in summary.items
        if item.id in matching
    ]
    return Selection(items, notes)


def _matching(rows: Sequence[Row], wanted: Mapping[str, set[str]]) -> dict[str, Row]:
    return {row["id"]: row for row in rows if all(row.get(name) in values for name, values in wanted.items())}


def _in_use(summary: Summary) -> str:
    """The condition that stands for the model in use, even if all its calls failed."""
    asked = [name for name, own in summary.columns.items() if any(r.outcome is not Outcome.SKIPPED for r in own)]
    shown = [name for name in asked if not summary.conditions[name].blind] or asked or list(summary.conditions)
    lead = summary.conditions[lead_among(shown) or shown[0]]
    if len(shown) > 1 and (lead.parent or lead.view == "oracle"):
        raise InputError(f"--where needs one condition of this run; add --where condition=NAME, of {', '.join(shown)}")
    return lead.name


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
