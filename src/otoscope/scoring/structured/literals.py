"""JSON, or the same as Python prints it, within a model's text. What does not parse raises `ValueError`."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import Any

from otoscope.core.calls import as_json
from otoscope.storage.files import from_json

_STRING = r""""(?:[^"\\]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'"""
_MARK = re.compile(rf"""{_STRING}|[()\[\]{{}},"]""", re.S)
_CONSTANT = re.compile(rf"{_STRING}|\b(true|false|null)\b|(?P<comment>(?<![:\w])//[^\n]*)", re.S)
_PYTHON = {"true": "True", "false": "False", "null": "None"}
_DEPTH = 40


def _marks(text: str, start: int) -> Iterator[tuple[re.Match[str], int]]:
    """Each bracket and comma outside a string, with the depth after it."""
    depth = 0
    for mark in _MARK.finditer(text, start):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth > _DEPTH or mark[0] == '"':
            raise ValueError("nested too deeply, or a string is not closed")
        yield mark, depth


def bracketed(text: str, start: int) -> str:
    """From the bracket at `start` to the one that closes it."""
    for mark, depth in _marks(text, start):
        if not depth:
            return text[start : mark.end()]
    raise ValueError("the bracket is not closed")


def entries(text: str) -> list[str]:
    """The parts between the outermost commas."""
    commas = [mark.start() for mark, depth in _marks(text, 0) if mark[0] == "," and not depth]
    parts = (text[start + 1 : end].strip() for start, end in zip([-1, *commas], [*commas, len(text)], strict=True))
    return [part for part in parts if part]


def strict_json(text: str) -> Any:
    """Without NaN or a depth that later steps could not follow."""
    entries(text)
    as_json(value := from_json(text, strict=False))
    return value


def literal(text: str) -> Any:
    """
    >>> literal("{'a': true, 'b': (1, None),}")
    {'a': True, 'b': [1, None]}
    """
    try:
        return strict_json(text)
    except ValueError:
        source = _CONSTANT.sub(lambda match: "" if match["comment"] else _PYTHON.get(match[1], match[0]), text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return strict_json(as_json(ast.literal_eval(source.strip())))
    except (SyntaxError, TypeError, RecursionError, MemoryError, OverflowError) as error:
        raise ValueError(str(error)) from None
