"""A request's messages and tools, in the form that the model takes them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

from otoscope.conditions.prompts import Wording
from otoscope.core.calls import as_json, definition_of
from otoscope.core.item import Item
from otoscope.core.request import Capabilities, Message, MessageRole, Part, Request, ToolCall, one_message


def history_of(item: Item, spoken: Sequence[Part]) -> tuple[Message, ...]:
    """`spoken` is what stands for each of the item's spoken turns."""
    shown = iter(spoken)
    return tuple(
        Message(turn.role, joined([next(shown) if turn.audio else turn.text or ""]), turn.tool_calls, turn.call_id)
        for turn in item.history
    )


def as_accepted(request: Request, accepts: Capabilities, wording: Wording) -> Request:
    """Tools go into the system prompt of a model that takes none, and a dialogue into one message."""
    native = accepts.takes_tools and (accepts.takes_dialogue or not request.is_dialogue)
    if request.tools and not accepts.takes_tools:
        described = wording.tools.replace("{tools}", as_json(list(map(definition_of, request.tools))))
        request = replace(request, tools=(), system="\n\n".join(filter(None, [request.system, described])))
    if not (native and request.tools):
        request = replace(request, messages=tuple(map(_in_words, request.messages)))
    if request.is_dialogue and not accepts.takes_dialogue:
        names = {MessageRole.USER: wording.user, MessageRole.ASSISTANT: wording.assistant}
        parts = [part for message in request.messages for part in _named(names[message.role], message.parts)]
        request = replace(request, messages=one_message(*joined([wording.conversation, *parts])))
    return request


def joined(parts: Iterable[Part]) -> tuple[Part, ...]:
    """With each run of texts as one, and no empty text."""
    kept: list[Part] = []
    for part in parts:
        if isinstance(part, str) and part and kept and isinstance(kept[-1], str):
            kept[-1] += f"\n\n{part}"
        elif part != "":
            kept.append(part)
    return tuple(kept)


def _in_words(message: Message) -> Message:
    """A call as the prompt asks for one, and a tool's result as a message from the user."""
    if message.role is MessageRole.TOOL:
        return Message(MessageRole.USER, (f"<tool_response>{''.join(map(str, message.parts))}</tool_response>",))
    if not message.tool_calls:
        return message
    calls = f"<tool_call>{as_json(list(map(_call, message.tool_calls)))}</tool_call>"
    return Message(message.role, joined([*message.parts, calls]))


def _named(name: str, parts: Sequence[Part]) -> list[Part]:
    first, *rest = parts
    return [f"{name}{first}", *rest] if isinstance(first, str) else [name.strip(), *parts]


def _call(call: ToolCall) -> dict[str, object]:
    return {"name": call.name, "arguments": json.loads(call.arguments)}
