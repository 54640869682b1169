"""The calls in a reply: those that the server parsed, or else those written in its text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from otoscope.core.request import Reply, Tool
from otoscope.scoring.structured.literals import bracketed, entries, literal, strict_json
from otoscope.scoring.structured.schema import read_schema
from otoscope.scoring.text.thinking import without_thinking

_NAME_KEYS = ("name", "function", "tool", "tool_name", "function_name", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "params", "input", "action_input", "tool_input")
_WRAPPERS = ("function", "tool_calls", "calls", "function_calls", "tool_call", "function_call", "functionCall", "call")
_NAMESPACE = re.compile(r"^(?:functions|default_api|tools)\.")
_NO_TOOL = ("", "none", "null", "no call", "no_call", "final answer")

_NAME = r"[^\W\d][\w.-]{0,100}+"
_ANNOUNCED = re.compile(
    r"(?:(?<!`)<(?:tool_call|function_call)>|\[TOOL_CALLS\]|<function=)"
    r"(?!\s*(?:\[\s*\]|\{\s*\}|</|<function=|<tool_call>))"
)
_HARMONY_CALL = re.compile(r"<\|channel\|>\s*commentary(?= to=)")
_START = re.compile(
    rf"""<(?:function=|invoke name=)"?(?P<tagged>{_NAME})"?>"""
    rf"""|<tool_call>\s*(?P<keyed>{_NAME})\s*(?=<arg_key>|</tool_call>)"""
    # A name, what a chat template puts after it, and then the arguments.
    rf"|(?P<marked>\[TOOL_CALLS\]\s*|\bto=|\bAction: *|<｜tool▁sep｜>)?(?<![\w.])(?P<named>{_NAME})"
    r"(?:[\s:`*]|\[ARGS\]|<｜tool▁sep｜>|json|(?<=:)\d{1,3}|(?i:action input|arguments|parameters)){0,12}+(?=\{)|\{"
)
_TAGGED_BODY = re.compile(r"(.*?)</(?:function|invoke|tool_call)>", re.S)
_TAGGED_ARGUMENT = re.compile(
    r"""<(?:parameter(?:=| name=)"?|arg_key>)([^<>"]+)"""
    r"""(?:"?>|</arg_key>\s*<arg_value>)((?:(?!</?(?:parameter|arg_)).)*+)</(?:parameter|arg_value)>""",
    re.S,
)
_WRITTEN = re.compile(rf"(?<![\w.-])({_NAME})(?=\()")
_KEYWORD = re.compile(r"""(["']?)([^\W\d][\w-]*)\1\s*[=:]\s*(.*)""", re.S)
_LIKE_A_CALL = re.compile(rf"""\{{\s*["']?(?:{"|".join((*_NAME_KEYS, *_WRAPPERS, *_ARGUMENT_KEYS))})\b(?!\}})""")
_MOST_STRAY_BRACKETS = 50


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]


def read_calls(reply: Reply, tools: Sequence[Tool]) -> list[Call]:
    """Raises `ValueError` where the model began a call that cannot be parsed."""
    reader = _Reader(tools)
    if reply.tool_calls:
        return [reader.call(call.name, call.arguments) for call in reply.tool_calls]
    text = spoken_text(reply)
    # Prose around a call in JSON may repeat it as Python would write it.
    calls = list(reader.in_json_or_tags(text)) or list(reader.in_python(text))
    if len(calls) < len(_ANNOUNCED.findall(text)):
        raise ValueError("a call is announced, and none follows")
    return calls


def spoken_text(reply: Reply) -> str:
    """Without thinking. In Harmony a call shares its channel with that."""
    return without_thinking(_HARMONY_CALL.sub("<|channel|>analysis<|channel|>final<|message|>", reply.text))


class _Reader:
    def __init__(self, tools: Sequence[Tool]) -> None:
        # Servers refuse a dot in a name, so it is sent as an underscore.
        self._tools = {tool.name.replace(".", "_"): tool for tool in tools} | {tool.name: tool for tool in tools}

    def _tool(self, name: str) -> Tool | None:
        return self._tools.get(name) or self._tools.get(_NAMESPACE.sub("", name))

    def call(self, name: str, arguments: Any) -> Call:
        for _ in range(2):  # Some servers encode the string once more.
            arguments = strict_json(arguments.strip() or "{}") if isinstance(arguments, str) else arguments
        if not isinstance(arguments := {} if arguments in (None, []) else arguments, dict) or not name.strip():
            raise ValueError("a call needs a name, and an object of arguments")
        return Call(tool.name if (tool := self._tool(name.strip())) else name, arguments)

    def in_json_or_tags(self, text: str) -> Iterator[Call]:
        at = strays = 0
        while start := _START.search(text, at):
            if name := start["tagged"] or start["keyed"]:
                body = _TAGGED_BODY.match(text, start.end())
                content, at = (body[1], body.end()) if body else (text[start.end() :], len(text))
                yield self.call(name, dict(_tagged_arguments(content)) or content)
                continue
            opens = start.end() - (not start["named"])
            name = start["named"] if start["named"] and (start["marked"] or self._tool(start["named"])) else None
            try:
                value = literal(written := bracketed(text, opens))
            except ValueError:
                strays += 1
                if name or self._is_like_a_call(text, opens) or strays > _MOST_STRAY_BRACKETS:
                    raise
                at = opens + 1
                continue
            at, inner = opens + len(written), list(self._in_value(value))
            # "I will call pay: {...}" may be followed by the whole call, or only by its arguments.
            whole = inner and all(self._tool(call.name) for call in inner)
            yield from [self.call(name, value)] if name and not whole else inner

    def _is_like_a_call(self, text: str, opens: int) -> bool:
        opening = text[opens : opens + 200].partition("}")[0]
        named = any(name in opening for name in self._tools)
        return named or bool(_LIKE_A_CALL.match(text, opens))

    def _in_value(self, value: Any) -> Iterator[Call]:
        if isinstance(value, list):
            yield from (call for each in value for call in self._in_value(each))
        if not isinstance(value, dict):
            return
        named = next((key for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
        given = next((key for key in _ARGUMENT_KEYS if key in value), None)
        if named and self._tool(value[named]):
            rest = {key: each for key, each in value.items() if key not in (named, "type", "id")}
            yield self.call(value[named], value[given] if given else rest)
        elif named and given and value[named].lower() not in _NO_TOOL:
            yield self.call(value[named], value[given])
        else:
            for key, each in value.items():
                if self._tool(key) and isinstance(each, dict | str):
                    yield self.call(key, each)
                elif key in _WRAPPERS or isinstance(each, list):
                    yield from self._in_value(each)

    def in_python(self, text: str) -> Iterator[Call]:
        at = 0
        while start := _WRITTEN.search(text, at):
            tool, at = self._tool(start[1]), start.end()
            alone = text.strip("[]`; \n") == f"{start[1]}()"
            if not (tool or alone or re.match(r"\(\s*\w+ ?=", text[at : at + 100])):
                continue
            parts = entries((written := bracketed(text, at))[1:-1])
            at += len(written)
            names = read_schema(tool and tool.parameters).names
            # "I need more before I call pay(amount, zip)" only mentions it.
            if not parts or not set(parts) <= {*names, "..."}:
                yield self.call(start[1], _python_arguments(parts, names))


def _tagged_arguments(content: str) -> Iterator[tuple[str, str]]:
    """Each is a text, as tags keep no types."""
    return ((name.strip(), value.strip()) for name, value in _TAGGED_ARGUMENT.findall(content))


def _python_arguments(parts: Sequence[str], names: Sequence[str]) -> Any:
    if len(parts) == 1 and parts[0].startswith("{"):
        return literal(parts[0])
    arguments = {}
    for at, part in enumerate(parts):
        if keyword := _KEYWORD.fullmatch(part):
            arguments[keyword[2]] = literal(keyword[3])
        else:
            arguments[names[at] if at < len(names) else f"argument {at + 1}"] = literal(part)
    return arguments
