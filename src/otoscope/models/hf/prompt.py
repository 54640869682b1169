"""A request as the turns that a checkpoint's chat template takes, and the text that it makes of them.

Templates leave out what they do not know, without an error. So each way of writing the turns is first tried with a
numbered word in place of every text, and the first way that loses none is used.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby
from typing import Any

from otoscope.core.audio import Audio
from otoscope.core.errors import CallFailed
from otoscope.core.request import Message, MessageRole, Part, Request, Tool, ToolCall
from otoscope.models.dialogue import alternating, turns_of, with_calls_as_text
from otoscope.models.tools import chat_tools, json_object

ApplyTemplate = Callable[..., Any]
"""Like a tokenizer's or a processor's `apply_chat_template`."""
Content = Callable[[Sequence[Part]], object]
"""Writes the parts of one turn."""


def as_blocks(parts: Sequence[Part]) -> list[dict[str, str]]:
    """Some templates look at `type` and some at the key; none reads the media."""
    kinds = ("text" if isinstance(part, str) else "audio" if isinstance(part, Audio) else "video" for part in parts)
    return [
        {"type": kind, kind: part if isinstance(part, str) else ""} for kind, part in zip(kinds, parts, strict=True)
    ]


def as_string(parts: Sequence[Part], mark: str = "") -> str:
    """For a template that takes only strings. `mark` stands in the text where a clip belongs."""
    runs = groupby(parts, key=lambda part: isinstance(part, str))
    # The marks of two clips must not run together.
    return "".join("".join(map(str, run)) if is_text else "\n".join(mark for _ in run) for is_text, run in runs)


@dataclass(frozen=True)
class Chat:
    """One way to write a request."""

    system: str | None
    messages: Sequence[Message]
    tools: Sequence[Tool]
    content: Content
    other_content: Content
    """Of the turns that are not the user's."""

    def apply(self, apply_template: ApplyTemplate, **options: Any) -> Any:
        turns = [{"role": "system", "content": self.other_content([self.system])}] if self.system else []
        names = {call.id: call.name for message in self.messages for call in message.tool_calls}
        for message in self.messages:
            content = self.content if message.role is MessageRole.USER else self.other_content
            turn = {"role": message.role.value, "content": content(with_texts_joined(message.parts))}
            if message.tool_calls:
                turn["tool_calls"] = list(map(_call, message.tool_calls))
            if message.call_id:
                turn |= {"tool_call_id": message.call_id, "name": names[message.call_id]}
            turns.append(turn)
        if self.tools:
            options["tools"] = chat_tools(self.tools)
        return apply_template(turns, add_generation_prompt=True, **options)

    def is_kept_by(self, apply_template: ApplyTemplate) -> bool:
        numbers = count()

        def word() -> str:
            return f"probe{next(numbers)}word"

        def numbered(message: Message) -> Message:
            parts = tuple(word() if isinstance(part, str) and part else part for part in message.parts)
            calls = tuple(ToolCall(word(), f'{{"value": "{word()}"}}', call.id) for call in message.tool_calls)
            return replace(message, parts=parts, tool_calls=calls)

        tools = [replace(tool, name=word()) for tool in self.tools]
        trial = replace(self, system=self.system and word(), messages=list(map(numbered, self.messages)), tools=tools)
        try:
            prompt = trial.apply(apply_template, tokenize=False)
        except Exception:  # noqa: BLE001 - a template refuses in ways of its own
            return False
        # A template that expects a string prints a list of blocks as Python would.
        return "{'type': 'text'" not in prompt and all(f"probe{n}word" in prompt for n in range(next(numbers)))


def _call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json_object(call.arguments) or {}}
    return {"type": "function", "id": call.id, "function": function}


def _ways(request: Request, content: Content) -> Iterator[Chat]:
    """The most faithful first."""
    turns = turns_of(request)
    plain = alternating(with_calls_as_text(request.messages))
    shapes = [(request.system, messages) for messages in (turns, alternating(turns), plain)]
    if request.system:
        shapes.append((None, alternating([Message(MessageRole.USER, (request.system,)), *plain])))
    for system, messages in shapes:
        yield Chat(system, messages, request.tools, content, content)
        if content is as_blocks:
            yield Chat(system, messages, request.tools, content, as_string)


def chat_for(apply_template: ApplyTemplate, request: Request, content: Content) -> Chat | None:
    """`None` if the template loses a part of the request, however it is written."""
    return next((chat for chat in _ways(request, content) if chat.is_kept_by(apply_template)), None)


def apply_whole(apply_template: ApplyTemplate, request: Request, content: Content, model: str, **options: Any) -> Any:
    if chat := chat_for(apply_template, request, content):
        return chat.apply(apply_template, **options)
    # If the template raises, its own words say more.
    next(_ways(request, content)).apply(apply_template, tokenize=False)
    remedy = "; try --tool-calling prompt" if request.tools else ""
    raise CallFailed(f"the chat template of {model} leaves out some of the text{remedy}")


def with_texts_joined(parts: Sequence[Part]) -> list[Part]:
    """Templates put nothing between two texts, so a transcript's last word would run into the question."""
    joined: list[Part] = []
    for part in parts:
        if joined and isinstance(last := joined[-1], str) and isinstance(part, str):
            joined[-1] = f"{last}\n\n{part}"
        else:
            joined.append(part)
    return joined
