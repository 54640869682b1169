"""Reshaping a dialogue for the rules that servers and chat templates have about turns."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby

from otoscope.core.request import Message, MessageRole, Part, Request, ToolCall

_NO_RESULT = "{}"
OPENING = Message(MessageRole.USER, ("(The conversation begins.)",))
"""For a model whose dialogues cannot start with the assistant."""


def text_of(message: Message) -> str:
    return "\n\n".join(part for part in message.parts if isinstance(part, str))


def turns_of(request: Request) -> list[Message]:
    """Earlier calls stay calls only beside their tools. Without those, a chat template may drop them."""
    return (with_calls_paired if request.tools else with_calls_as_text)(request.messages)


def with_calls_paired(messages: Sequence[Message]) -> list[Message]:
    """Each turn's calls get ids and are followed by one result each, in their order, as servers insist.

    The ids are nine letters and digits, the one form that all take. A call without a result gets an empty one, and a
    result without a call becomes the user's text.
    """
    ids = (f"call{number:05}" for number in count(1))
    paired: list[Message] = []
    calls: tuple[ToolCall, ...] = ()
    for role, run in groupby([*messages, OPENING], key=lambda message: message.role):
        turns = list(run)
        results, strays = _matched(calls, turns if role is MessageRole.TOOL else [])
        if calls:
            sent = tuple(replace(call, id=next(ids)) for call in calls)
            paired[-1] = replace(paired[-1], tool_calls=sent)
            paired += [
                Message(MessageRole.TOOL, result, call_id=call.id) for call, result in zip(sent, results, strict=True)
            ]
        calls = tuple(call for turn in turns for call in turn.tool_calls)
        paired += map(_as_text, strays) if role is MessageRole.TOOL else merged(turns) if calls else turns
    return paired[:-1]


def _matched(calls: Sequence[ToolCall], results: Sequence[Message]) -> tuple[list[tuple[Part, ...]], list[Message]]:
    """Each call's result, by id or else in order, and the results that are left."""
    left = list(results)

    def take(call_id: str | None) -> Message | None:
        return next((left.pop(at) for at, each in enumerate(left) if each.call_id == call_id), None)

    found = [take(call.id) if call.id else None for call in calls]
    found = [
        result or take(None) or (left.pop(0) if left and not call.id else None)
        for call, result in zip(calls, found, strict=True)
    ]
    return [result.parts if result else (_NO_RESULT,) for result in found], left


def merged(messages: Sequence[Message]) -> Iterator[Message]:
    """Neighbouring turns of one speaker as one. Results stay apart."""
    for (role, call_id), run in groupby(messages, key=lambda message: (message.role, message.call_id)):
        turns = list(run)
        parts = tuple(part for turn in turns for part in turn.parts)
        yield Message(role, parts, tuple(call for turn in turns for call in turn.tool_calls), call_id)


def alternating(messages: Sequence[Message]) -> list[Message]:
    """The user begins, and nobody speaks twice in a row."""
    return list(merged(messages if messages[0].role is MessageRole.USER else [OPENING, *messages]))


def with_calls_as_text(messages: Sequence[Message]) -> list[Message]:
    """For a model that knows only the user and the assistant."""
    return list(map(_as_text, messages))


def _as_text(message: Message) -> Message:
    if message.role is MessageRole.TOOL:
        return Message(MessageRole.USER, (f"Result of the tool call: {text_of(message)}",))
    calls = (f'{{"name": {json.dumps(call.name)}, "arguments": {call.arguments}}}' for call in message.tool_calls)
    return Message(message.role, (*message.parts, *calls))
