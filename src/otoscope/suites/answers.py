"""Cells that may hold several accepted answers. Faults are raised as `ValueError`."""

import json
import re
from typing import Any

from otoscope.suites.cells import as_list, as_text, is_blank, unpack

# The commas of "3,000" and "March 5, 2024", and the slashes of "24/7" and "km/h", part nothing.
_IN_A_NUMBER = re.compile(r"\d,\d|\d(st|nd|rd|th)?, \d{4}\b")
_MAY_PART = re.compile(r"[,，]|\s/\s|[^\W\d]{3}/[^\W\d]{3}|[^\0-\x7f][/／][^\0-\x7f]")


def as_answer(value: Any) -> Any:
    """A list is spelled in JSON, which `accepted_answers` reads."""
    if not isinstance(value, list):
        return as_text(value)
    entries = [as_text(entry) for entry in value if not is_blank(entry)]
    if not entries or not all(isinstance(entry, str) for entry in entries):
        raise ValueError("must be a text, or a list of accepted texts")
    return _spelled(entries)


def accepted_answers(answer: str, *, in_cell: bool = False) -> list[str]:
    """`in_cell`: a spreadsheet has no lists, so people make them with whatever mark comes to hand.

    >>> accepted_answers("Robert|Bob"), accepted_answers("['Robert', 'Bob']"), accepted_answers("P(A|B)")
    (['Robert', 'Bob'], ['Robert', 'Bob'], ['P(A|B)'])
    """
    if re.match(r"""\[\s*["']""", answer) and answer.endswith("]"):
        return json.loads(as_answer(as_list(answer)))  # type: ignore[no-any-return]
    if isinstance(numbers := unpack(answer), list) and len(numbers) > 1:
        raise _ambiguous(answer, list(map(str, numbers)))
    if re.search("[|｜]", re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", answer)):
        entries = _parted(answer, "[|｜]")
        if answer[0] == "|" or "||" in answer:
            raise _ambiguous(answer, entries)
        return entries
    if in_cell and len(entries := _parted(answer, "[;；\n]")) > 1:
        raise _ambiguous(answer, entries)
    return [answer]


def written_answer(answer: str) -> str | list[str]:
    """What a row must hold to have this one answer."""
    try:
        return answer if accepted_answers(answer) == [answer] else [answer]
    except ValueError:
        return [answer]


def as_answers(value: Any) -> Any:
    """Aliases or decoys. A cell without `|` or line ends may be parted by semicolons.

    >>> as_answers("Bob; Bobby"), as_answers("3,000")
    (['Bob', 'Bobby'], ['3,000'])
    """
    if not isinstance(value, str) or re.search(r"\||\S\s*\n\s*\S", value) or as_list(value) != [value]:
        return as_list(value)
    if len(entries := _parted(value, "[;；、｜]")) == 1 and _MAY_PART.search(_IN_A_NUMBER.sub("", value)):
        raise _ambiguous(value, _parted(value, "[,，/／]"))
    return entries


def _parted(text: str, marks: str) -> list[str]:
    return [entry.strip() for entry in re.split(marks, text) if entry.strip()]


def _spelled(entries: list[str]) -> str:
    return json.dumps(entries, ensure_ascii=False)


def _ambiguous(text: str, entries: list[str]) -> ValueError:
    several, one = "|".join(entries), _spelled([text])
    return ValueError(f"{text!r} could be one answer or several; for several write {several}, and for one {one}")
