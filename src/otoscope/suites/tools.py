"""Tools, calls and other JSON values as a suite gives them. Faults are raised as `ValueError`."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from otoscope.core.calls import as_json, definition_of
from otoscope.core.errors import BadFile
from otoscope.core.request import Tool, ToolCall
from otoscope.storage.files import from_json
from otoscope.suites.cells import is_blank, not_json, unpack
from otoscope.suites.paths import Folder
from otoscope.suites.tables.rows import DecimalText
from otoscope.suites.text import read_text

_CALLS = '[{"name": "pay", "arguments": {"amount": 5}}], or [] where no call is right'
_TOOLS = '[{"name": "pay", "description": "...", "parameters": {"type": "object", "properties": {}}}]'
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_ARGUMENT_KEYS = ("arguments", "parameters", "args")
_DEPTH = 40


def json_value(value: Any, example: str) -> Any:
    """The list or object that a field holds or a cell spells, with its decimals as numbers."""
    if not isinstance(found := unpack(value), list | dict):
        spelt = isinstance(found, str) and found.lstrip().startswith(("[", "{", "［", "｛"))
        raise ValueError(f"{not_json(found) if spelt else 'must be JSON'}; write it as in {example}")
    return _with_numbers(found, _DEPTH)


def _with_numbers(value: Any, depth: int) -> Any:
    if not depth:
        raise ValueError(f"is nested more than {_DEPTH} levels deep; flatten it")
    if isinstance(value, dict):
        return {name: _with_numbers(each, depth - 1) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_numbers(each, depth - 1) for each in value]
    return float(value) if isinstance(value, DecimalText) else value


def json_object(value: Any, example: str) -> dict[str, Any]:
    if not isinstance(found := json_value(value, example), dict):
        raise ValueError(f"must be an object, as in {example}")
    return found


def _functions(value: Any, example: str, known: Iterable[str], *, unnamed: bool = False) -> list[dict[str, Any]]:
    """Each named entry, out of the `function` that OpenAI's chat form puts it in."""
    found, functions = json_value(value, example), []
    for number, entry in enumerate(found if isinstance(found, list) else [found], 1):
        if isinstance(entry, dict) and isinstance(entry.get("function"), dict):
            entry = {"id": entry.get("id")} | entry["function"]
        if (
            not isinstance(entry, dict)
            or not isinstance(name := entry.get("name"), str)
            or not (name.strip() or unnamed)
        ):
            raise ValueError(f"entry {number} has no name; write it as in {example}")
        # A misspelt key must not pass for a function without arguments.
        strange = [key for key, each in entry.items() if isinstance(each, dict | list) and key not in known]
        if strange and not entry.keys() & known:
            raise ValueError(f"entry {number} has '{strange[0]}', which is not read; write it as in {example}")
        functions.append(entry | {"name": name.strip()})
    return functions


def _object_under(function: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    key = next((key for key in keys if not is_blank(function.get(key))), None)
    try:
        return json_object(function[key], '{"name": ...}') if key else {}
    except ValueError as error:
        raise ValueError(f"{function['name']}: {key} {error}") from None


def as_calls(value: Any) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(call["name"], as_json(_object_under(call, _ARGUMENT_KEYS)), call.get("id") and str(call["id"]))
        for call in _functions(value, _CALLS, _ARGUMENT_KEYS)
    )


def as_made_calls(value: Any) -> tuple[ToolCall, ...]:
    """A model's. Their arguments stay as it wrote them, since a malformed call is its error and not the file's."""

    def written(call: dict[str, Any]) -> str:
        arguments: Any = next((call[key] for key in _ARGUMENT_KEYS if key in call), {})
        return arguments if isinstance(arguments, str) else as_json(arguments)

    calls = _functions(value, _CALLS, _ARGUMENT_KEYS, unnamed=True)
    return tuple(ToolCall(call["name"], written(call)) for call in calls)


def calls_row(calls: Iterable[ToolCall]) -> list[dict[str, Any]]:
    return [
        {"name": call.name, "arguments": from_json(call.arguments)} | ({"id": call.id} if call.id else {})
        for call in calls
    ]


def as_tools(value: Any) -> tuple[Tool, ...]:
    if isinstance(value, tuple) and all(isinstance(each, Tool) for each in value):
        return value
    if isinstance(found := unpack(value), dict) and "name" not in found:
        found = found.get("tools", found.get("functions", found))
    return tuple(
        Tool(
            tool["name"],
            str(tool.get("description") or ""),
            as_json(_object_under(tool, _SCHEMA_KEYS) or {"type": "object", "properties": {}}),
        )
        for tool in _functions(found, _TOOLS, _SCHEMA_KEYS)
    )


def tools_row(tools: Iterable[Tool]) -> list[dict[str, Any]]:
    return list(map(definition_of, tools))


class JsonFiles:
    """Reads each file that a suite's rows name once."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._read: dict[str, Any] = {}
        self._tools = lru_cache(maxsize=64)(self._as_tools)

    def tools(self, value: Any) -> Any:
        """As `resolve`. Sound tools that rows share, in a file or as the same text, are converted once."""
        return self._tools(value) if isinstance(value, str) else value

    def _as_tools(self, value: str) -> Any:
        content = self.resolve(value)
        # A fault is reported with the row's others, when the field is validated.
        with suppress(ValueError):
            return as_tools(content)
        return content

    def resolve(self, value: Any) -> Any:
        """The content of the JSON file that `value` names; any other value as it is."""
        if not isinstance(value, str) or value.lstrip().startswith(("[", "{")):
            return value
        if value not in self._read:
            path = self._folder.locate(value.strip())
            try:
                content = from_json(read_text(path), parse_constant=lambda _: None)
            except BadFile as error:
                raise ValueError(f"{value[:200]}: {error.problems[0].message}") from None
            except ValueError as error:
                raise ValueError(f"{value} is not valid JSON ({error}); fix that place") from None
            self._read[value] = content
        return self._read[value]
