"""Calls and forms as people read them."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from otoscope.core.request import Tool, ToolCall

NO_CALL = "no call"


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def definition_of(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "parameters": json.loads(tool.parameters)}


def with_calls(text: str | None, calls: Iterable[ToolCall]) -> str:
    """A message's text, and then each call as it was written, readable or not."""
    return "\n".join(filter(None, [text, *(f"{call.name} {call.arguments}" for call in calls)]))


def describe_calls(calls: Iterable[tuple[str, Mapping[str, Any]]]) -> str:
    """
    >>> describe_calls([("pay", {"zip": "02134", "amount": 1.5}), ("hang_up", {})]), describe_calls([])
    ('pay(zip="02134", amount=1.5); hang_up()', 'no call')
    """
    described = (
        f"{tool}({', '.join(f'{name}={as_json(value)}' for name, value in arguments.items())})"
        for tool, arguments in calls
    )
    return "; ".join(described) or NO_CALL
