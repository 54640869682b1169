"""Telling which questions of one MSU-Bench file ask one fact. The release does not say, so doubt means no pair."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations
from typing import Any

from otoscope.core.item import Item
from otoscope.storage.files import digest_of

_SCHEMES = ("no_index", "time_index", "transcript_index", "speaker_index", "complex_index")
_REWORDED = 0.75
"""How alike two wrong options must be: the English view words one option in several ways."""


@dataclass(frozen=True)
class Asked:
    item: Item
    compared: tuple[str, ...]
    """The two voice samples that a verification question names."""


def find_pairs(questions: Sequence[Asked], speakers: dict[str, Any]) -> dict[str, str]:
    """The `pair` of each item id that has one."""
    groups: dict[tuple[str, ...], list[Item]] = defaultdict(list)
    for asked in questions:
        item = asked.item
        task = item.tags["task"]
        # Each counting question is about another stretch of the recording.
        if item.tags["scheme"] not in _SCHEMES or task == "SC":
            continue
        if asked.compared or (task != "SV" and not _names_only_another_speaker(item.question, speakers)):
            groups[_plain(item.answer), *asked.compared].append(item)
    pairs: dict[str, str] = {}
    for (_, *compared), items in groups.items():
        once_each = len({item.tags["scheme"] for item in items}) == len(items) > 1
        if once_each and (compared or all(_same_options(*two) for two in combinations(items, 2))):
            pairs |= {item.id: digest_of(sorted(item.id for item in items))[:12] for item in items}
    return pairs


def _same_options(one: Item, other: Item) -> bool:
    ours, theirs = (
        [
            _plain(option)
            for option, kind in zip(item.options, item.choice.option_kinds, strict=True)
            if kind != "unknown"
        ]
        for item in (one, other)
    )
    return len(ours) == len(theirs) and all(any(_reworded(option, each) for each in theirs) for option in ours)


def _reworded(one: str, other: str) -> bool:
    same_numbers = re.findall(r"\d+", one) == re.findall(r"\d+", other)
    return same_numbers and SequenceMatcher(None, one, other, autojunk=False).ratio() >= _REWORDED


def _names_only_another_speaker(question: str, speakers: dict[str, Any]) -> bool:
    """A file's questions are about `spk_a`, alone or with others, and two speakers may well share an answer."""
    numbers = [float(number) for number in re.findall(r"\d+(?:\.\d+)?", question)]
    quotes = [_plain(quote) for quote in re.findall(r"""(?<![a-zA-Z])["“‘'「](.{4,}?)["”’'」](?![a-zA-Z])""", question)]

    def is_named(segment: dict[str, Any]) -> bool:
        start, words = str(segment.get("start_time")), _plain(str(segment.get("transcript", "")))
        timed = start.replace(".", "", 1).isdecimal() and any(abs(number - float(start)) <= 0.5 for number in numbers)
        return timed or any(quote in words for quote in quotes if quote)

    named = {
        speaker
        for speaker, segments in speakers.items()
        if isinstance(segments, list) and any(is_named(each) for each in segments if isinstance(each, dict))
    }
    return bool(named) and "spk_a" not in named


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
