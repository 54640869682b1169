"""What a suite is made of: how long its recordings are, and how much evidence its items have."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, quantiles

from otoscope.analysis.breakdowns import category_tags
from otoscope.core.item import Item
from otoscope.core.span import Span, covered
from otoscope.core.video import Media

_LEVELS = ("level", "tier")
"""The tags that come first."""


@dataclass(frozen=True)
class Spread:
    """Of a value for each item. It describes all of them, so it has no interval."""

    n: int
    mean: float
    min: float
    q1: float
    median: float
    q3: float
    max: float


@dataclass(frozen=True)
class Group:
    items: int
    recordings: int
    total_seconds: float
    """Sound that several items share counts once."""
    values: Mapping[str, Sequence[float]]
    """By measure, for the items that have it."""

    def spread(self, measure: str) -> Spread | None:
        if not (values := self.values.get(measure)):
            return None
        q1, median, q3 = quantiles(values, method="inclusive") if len(values) > 1 else [values[0]] * 3
        return Spread(len(values), fmean(values), min(values), q1, median, q3, max(values))


@dataclass(frozen=True)
class SuiteProfile:
    all: Group
    by: Mapping[str, Mapping[str, Group]]
    """By tag and value."""


def profile(items: Sequence[Item], media: Mapping[str, Media]) -> SuiteProfile:
    by = {}
    for tag in sorted(category_tags(items), key=lambda tag: tag not in _LEVELS):
        groups: dict[str, list[Item]] = defaultdict(list)
        for item in items:
            if tag in item.tags:
                groups[item.tags[tag]].append(item)
        by[tag] = {value: _group(groups[value], media) for value in sorted(groups, key=_by_number)}
    return SuiteProfile(_group(items, media), by)


def _by_number(value: str) -> str:
    """So that level 2 comes before level 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), value)


def _group(items: Sequence[Item], media: Mapping[str, Media]) -> Group:
    used: dict[Path, set[Span]] = defaultdict(set)
    values: dict[str, list[float]] = defaultdict(list)
    for item in items:
        stretches = _stretches(item, media[item.id])
        for path, span in stretches:
            used[path].add(span)
        for measure, value in _measures(item, [span for _, span in stretches]):
            values[measure].append(value)
    return Group(len(items), len(used), sum(map(covered, used.values())), dict(values))


def _stretches(item: Item, media: Media) -> list[tuple[Path, Span]]:
    """All that a model is played, in its files' time. There is none where a part could not be decoded."""
    if len(media.earlier) != len(item.spoken_turns) or (item.recording and media.seconds is None):
        return []
    earlier = zip(item.spoken_turns, media.earlier, strict=True)
    parts = [
        *((t.audio, t.excerpt, sound.seconds) for t, sound in earlier),
        (item.recording, item.excerpt, media.seconds),
    ]
    return [
        (path, Span(0, seconds).shift(excerpt.start if excerpt else 0))
        for path, excerpt, seconds in parts
        if path and seconds
    ]


def _measures(item: Item, played: Sequence[Span]) -> Iterable[tuple[str, float]]:
    if played:
        yield "seconds", sum(span.duration for span in played)
    if item.history:
        yield "turns", item.depth
    audio, video = item.evidence.audio, item.evidence.video
    for name, spans in (("evidence", audio + video), ("audio_evidence", audio), ("video_evidence", video)):
        if spans:
            yield f"{name}_count", len(spans)
            yield f"{name}_seconds", covered(spans)
