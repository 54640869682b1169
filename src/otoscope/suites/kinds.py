"""The kinds of item that a command may be unable to handle, and its refusal of them by name."""

from collections.abc import Callable, Mapping
from enum import StrEnum

from otoscope.core.errors import BadFile, Problem
from otoscope.core.item import Item
from otoscope.core.suite import Suite
from otoscope.core.target import Calls, Form, Rubric, Transcription


class Kind(StrEnum):
    DIALOGUE = "dialogues"
    CALLS = "tool calls"
    FORM = "forms"
    RUBRIC = "rubrics"
    TRANSCRIPTION = "transcription"


_TESTS: Mapping[Kind, Callable[[Item], bool]] = {
    Kind.DIALOGUE: lambda item: bool(item.history or item.system),
    Kind.CALLS: lambda item: isinstance(item.target, Calls) or bool(item.tools),
    Kind.FORM: lambda item: isinstance(item.target, Form),
    Kind.RUBRIC: lambda item: isinstance(item.target, Rubric),
    Kind.TRANSCRIPTION: lambda item: isinstance(item.target, Transcription),
}


def refuse_kinds(suite: Suite, command: str, *kinds: Kind) -> None:
    """Of every kind beyond questions with an answer, unless some are named."""
    kinds = kinds or tuple(Kind)
    if not (refused := [item for item in suite if any(_TESTS[kind](item) for kind in kinds)]):
        return
    names = " or ".join(kind for kind in kinds if any(map(_TESTS[kind], refused)))
    if len(refused) == len(suite):
        advice = f"that is every item ({len(suite)}), so give it another suite"
    elif len(refused) == 1:
        advice = "move it to a suite of its own"
    else:
        advice = f"this is the first of {len(refused)} such items among {len(suite)}; move them to a suite of their own"
    first = refused[0]
    raise BadFile([Problem(suite.place(first), f"item '{first.id}': {command} does not take {names}; {advice}")])
