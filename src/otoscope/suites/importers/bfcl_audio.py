"""BFCL audio: the single-turn requests of the Berkeley Function Calling Leaderboard, read aloud."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from otoscope.core.calls import as_json
from otoscope.core.errors import Problem
from otoscope.core.item import Item, Key
from otoscope.core.request import Tool, ToolCall
from otoscope.core.target import Calls
from otoscope.core.transcript import Transcript, Turn
from otoscope.scoring.structured.schema import Schema, read_schema
from otoscope.storage.files import digest_of, from_json
from otoscope.suites.cells import unpack
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import text_of
from otoscope.suites.importers.release import Release
from otoscope.suites.tools import as_tools, json_value

_CATEGORIES = ("simple", "multiple", "parallel", "parallel_multiple", "irrelevance")
_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}
"""The JSON Schema type that Berkeley's code sends for each of its own."""
_REFERENCE = '[{"tool": {"argument": ["allowed", "values"]}}]'


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    recordings = Recordings(release)
    for category in _CATEGORIES:
        if release.names(files := f"BFCL_v3_{category}/test*.parquet"):
            yield from questions(records(release, [files]), partial(_item, category=category, recordings=recordings))
        else:
            yield Problem(release.place(files), f"is missing, so the figures will be without {category}", warning=True)


def _item(record: dict[str, Any], category: str, recordings: Recordings) -> Item:
    item_id, spoken = text_of(record, "id"), _request(record)
    try:
        tools = tuple(map(_tool, as_tools(record.get("tools"))))
    except ValueError as error:
        raise ValueError(f"tools {error}") from None
    reference = list(_reference(record.get("reference") or ([] if category == "irrelevance" else None), tools))
    calls = (
        ToolCall(tool.name, as_json(_arguments(allowed, read_schema(tool.parameters)))) for tool, allowed in reference
    )
    audio = recordings.of(record, "audio")
    return Item(
        id=item_id,
        question="",
        target=Calls("", tuple(calls)),
        tools=tools,
        audio=audio,
        transcript=Transcript((Turn(spoken),)),
        # `multiple` repeats requests of `simple` with more tools.
        cluster=digest_of([spoken])[:16],
        tags={"category": category},
        published=Key(as_json([{tool.name: allowed} for tool, allowed in reference]), ()),
    )


def _request(record: dict[str, Any]) -> str:
    """A text, alone or in a list, or Berkeley's one turn of one message."""
    found = unpack(record.get("question"))
    while isinstance(found, list) and len(found) == 1:
        found = found[0]
    return text_of({"question": found.get("content") if isinstance(found, dict) else found}, "question")


def _tool(tool: Tool) -> Tool:
    def standard(schema: Any) -> Any:
        if not isinstance(schema, dict):
            return schema
        changed = {
            "type": _TYPES.get(str(schema.get("type")), schema.get("type")),
            "items": standard(schema.get("items")),
        }
        if isinstance(properties := schema.get("properties"), dict):
            changed["properties"] = {name: standard(each) for name, each in properties.items()}
        return {key: changed.get(key, value) for key, value in schema.items()}

    # Most servers refuse a dot in a name.
    return replace(tool, name=tool.name.replace(".", "_"), parameters=as_json(standard(from_json(tool.parameters))))


def _reference(value: object, tools: tuple[Tool, ...]) -> Iterator[tuple[Tool, dict[str, list[Any]]]]:
    try:
        calls = json_value(value, _REFERENCE)
    except ValueError as error:
        raise ValueError(f"reference {error}") from None
    for call in calls:
        name, allowed = next(iter(call.items())) if isinstance(call, dict) and len(call) == 1 else ("", None)
        if not isinstance(allowed, dict):
            raise ValueError(f"reference is not in the form {_REFERENCE}")
        # The release names a tool without its module here and there.
        plain = name.replace(".", "_")
        found = [tool for tool in tools if tool.name == plain] or [
            tool for tool in tools if tool.name.endswith(f"_{plain}")
        ]
        if len(found) != 1:
            raise ValueError(f"reference calls {name}, which is not one of its tools")
        yield found[0], {key: _listed(values) for key, values in allowed.items()}


def _listed(values: Any) -> list[Any]:
    return values if isinstance(values, list) else [values]


def _arguments(allowed: dict[str, list[Any]], schema: Schema) -> dict[str, Any]:
    """As a suite states them: one value, or a list of the accepted ones, where null allows leaving it out."""
    arguments = {}
    for name, values in allowed.items():
        accepted = [each for value in values if value not in ("", None) for each in _spelt_out(value)]
        optional = ("" in values or None in values) and name not in schema.listed("required")
        # One that may be left out, and that the tool does not have, cannot be given.
        if not optional or (accepted and schema.allows(name)):
            accepted += [None] * optional
            arguments[name] = accepted[0] if len(accepted) == 1 else accepted
    return arguments


def _spelt_out(value: Any) -> list[Any]:
    """Within an object each key lists its allowed values again. This gives every value that results."""
    if isinstance(value, dict):
        choices = product(*map(_listed, value.values()))
        return [{key: each for key, each in zip(value, choice, strict=True) if each != ""} for choice in choices]
    return [list(choice) for choice in product(*map(_spelt_out, value))] if isinstance(value, list) else [value]


IMPORTER = Importer(
    name="bfcl-audio",
    repo="ServiceNow-AI/BFCL_v3_audio",
    files=("BFCL_v3_*/test*.parquet",),
    terms="The questions are Berkeley's, voiced by ServiceNow, under Apache-2.0; read the data set's page before use.",
    read=_read,
    scoring="--rules bfcl-audio is Berkeley's checker. Older versions of ServiceNow's AU-Harness check fewer values",
)
