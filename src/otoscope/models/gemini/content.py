"""Messages and tools in Gemini's form, which `generateContent` and the Live API share."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from otoscope.core.request import Message, MessageRole, Part, Tool
from otoscope.models.dialogue import alternating, text_of, with_calls_paired
from otoscope.models.tools import function_of, json_object

_SCRIPTED = "skip_thought_signature_validator"
"""Gemini 3 refuses an earlier call without the signature of its thoughts, which a scripted call cannot have."""


def declarations(tools: Sequence[Tool]) -> list[dict[str, Any]]:
    """The value of `tools`. `parameters` would take only a subset of JSON Schema."""
    functions = [
        {"name": tool.name, "description": tool.description, "parametersJsonSchema": function_of(tool)["parameters"]}
        for tool in tools
    ]
    return [{"functionDeclarations": functions}] if tools else []


def contents(messages: Sequence[Message], part_of: Callable[[Part], dict[str, Any]]) -> list[dict[str, Any]]:
    """The value of `contents`. All the results of one turn's calls share a content, and nothing else is in it."""
    turns = alternating(with_calls_paired(messages))
    names = {call.id: call.name for turn in turns for call in turn.tool_calls}

    def parts(turn: Message) -> list[dict[str, Any]]:
        if turn.role is MessageRole.TOOL:
            response = json_object(text := text_of(turn))
            result = {"id": turn.call_id, "name": names[turn.call_id], "response": response or {"output": text}}
            return [{"functionResponse": result}]
        calls = (
            {"id": call.id, "name": call.name, "args": json_object(call.arguments) or {}} for call in turn.tool_calls
        )
        said = [part_of(part) for part in turn.parts if part != "" or not turn.tool_calls]
        return [*said, *({"functionCall": call, "thoughtSignature": _SCRIPTED} for call in calls)]

    return [
        {
            "role": "model" if role is MessageRole.ASSISTANT else "user",
            "parts": [p for turn in run for p in parts(turn)],
        }
        for role, run in groupby(turns, key=lambda turn: turn.role)
    ]
