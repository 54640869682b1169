"""Tools in the form that servers and chat templates take."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from otoscope.core.calls import definition_of
from otoscope.core.request import Reply, Request, Tool, ToolCall

_LONGEST_NAME = 64
_ACCEPTED_NAME = re.compile(rf"[A-Za-z_][\w-]{{0,{_LONGEST_NAME - 1}}}", re.ASCII)
"""By OpenAI and by Gemini alike."""


def function_of(tool: Tool) -> dict[str, Any]:
    """Its name, description and parameters. Servers refuse a schema that does not say that it is an object's."""
    function = definition_of(tool)
    function["parameters"].setdefault("type", "object")
    function["parameters"].setdefault("properties", {})
    return function


def chat_tools(tools: Iterable[Tool]) -> list[dict[str, Any]]:
    """The value of `tools` in a chat request, which chat templates take too."""
    return [{"type": "function", "function": function_of(tool)} for tool in tools]


def json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def malformed_call(report: str) -> ToolCall:
    """For a call that the server could not parse, and kept back. Its arguments are no JSON, so it is unreadable."""
    return ToolCall("", f"malformed call: {report}")


class ToolNames:
    """Stands in for the names that a server would refuse, such as `math.factorial`. No two become the same."""

    def __init__(self, request: Request) -> None:
        called = (call.name for message in request.messages for call in message.tool_calls)
        names = dict.fromkeys([*(tool.name for tool in request.tools), *called])
        self._sent = {name: name for name in names if _ACCEPTED_NAME.fullmatch(name)}
        for name in [name for name in names if name not in self._sent]:
            sent = stem = re.sub(r"^(?![A-Za-z_])", "_", re.sub(r"[^\w-]", "_", name, flags=re.ASCII))[:_LONGEST_NAME]
            number = 1
            while sent in self._sent.values():
                number += 1
                sent = f"{stem[: _LONGEST_NAME - 1 - len(str(number))]}_{number}"
            self._sent[name] = sent

    def outgoing(self, request: Request) -> Request:
        if all(name == sent for name, sent in self._sent.items()):
            return request
        rename = self._sent.__getitem__
        return replace(
            request,
            tools=tuple(replace(tool, name=rename(tool.name)) for tool in request.tools),
            messages=tuple(replace(each, tool_calls=_renamed(each.tool_calls, rename)) for each in request.messages),
        )

    def incoming(self, reply: Reply) -> Reply:
        """A name that the model made up stays as it is."""
        own = {sent: name for name, sent in self._sent.items()}
        return replace(reply, tool_calls=_renamed(reply.tool_calls, lambda name: own.get(name, name)))


def _renamed(calls: tuple[ToolCall, ...], rename: Callable[[str], str]) -> tuple[ToolCall, ...]:
    return tuple(replace(call, name=rename(call.name)) for call in calls)
