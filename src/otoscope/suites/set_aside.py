"""Items that wait for a person's verdict. They lie in a file beside their suite, and are never scored."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from pathlib import Path

from otoscope.core.errors import Problem
from otoscope.core.suite import Suite

TAG = "set_aside"
SUFFIX = ".set-aside.jsonl"
BEFORE = "review_before"
"""A tag that keeps an item's verdict while a changed transcript voids it."""


class Why(StrEnum):
    """The values of the tag."""

    NEARLY_SAID = "similar words are said"
    NOT_FOUND = "not in the transcript"
    DOUBTFUL_TURN = "only in a doubtful or cut turn"
    SPREADSHEET = "changed by a spreadsheet"
    TOO_COMMON = "too short to find"


def is_set_aside(tags: Mapping[str, object]) -> bool:
    """The tag stays after review, so that the item goes back if its verdict is undone or disputed; not if outdated."""
    return tags.get(TAG) in list(Why) and (tags.get(BEFORE) or tags.get("review")) not in ("accepted", "edited")


def set_aside_path(suite: Path) -> Path:
    return suite.with_name(suite.name.removesuffix(".jsonl") + SUFFIX)


def set_aside_problems(suite: Suite) -> Iterator[Problem]:
    for item in suite:
        if is_set_aside(item.tags):
            advice = f"accept it in otoscope review of its suite, or remove its tag {TAG}"
            yield Problem(suite.place(item), f"item '{item.id}': is set aside ({item.tags[TAG]}); {advice}")
