"""Accuracy by tag and by layer, and the weighted total of the dimensions."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import accuracy, accuracy_interval, accuracy_range, counted, grouped, weighted_total
from otoscope.analysis.evidence import EvidenceFigures, evidence_figures
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.summary import Summary
from otoscope.core.dimensions import layer_of
from otoscope.core.item import Item
from otoscope.core.language import HAN
from otoscope.core.result import Result
from otoscope.core.score import Outcome

MOST_TAG_VALUES = 30
_STANDARD_TAGS = ("dimension", "level", "capability", "tier", "scheme")
_WORD = re.compile(f"[{HAN}\u3040-\u30ff]{{1,2}}|[^\\s{HAN}\u3040-\u30ff]{{1,40}}")
_MOST_WORDS = 5


@dataclass(frozen=True)
class TagFigures:
    """Of the results with one value of a tag."""

    accuracy: Estimate
    evidence: EvidenceFigures | None


@dataclass(frozen=True)
class Breakdown:
    """Of one condition."""

    by: dict[str, dict[str, TagFigures]]
    layers: dict[str, TagFigures]
    weighted_total: Estimate | None


@dataclass(frozen=True)
class Totalled:
    """What the weighted totals rest on. They stand side by side, so all have the same items."""

    conditions: list[str]
    ids: set[str]
    left_out: int
    """The items that only some of those conditions scored."""


def breakdowns(summary: Summary) -> dict[str, Breakdown]:
    weights, total = summary.figures(dimension_weights), summary.figures(totalled)
    return {
        name: Breakdown(
            {tag: _figures(grouped(results, tag)) for tag in summary.figures(reported_tags)},
            _figures(grouped(results, lambda item: layer_of(item.tags.get("dimension")))),
            weighted_total((r for r in results if r.item.id in total.ids), weights)
            if name in total.conditions
            else None,
        )
        for name, results in summary.columns.items()
    }


def totalled(summary: Summary) -> Totalled:
    """A modified condition that skips some of the others' items has no total, or it would shrink theirs to a few."""
    weights = summary.figures(dimension_weights)
    scored = {
        name: ids
        for name, results in summary.columns.items()
        if (ids := {r.item.id for r in counted(results) if weights.get(r.item.tags.get("dimension", ""))})
    }
    if not scored:
        return Totalled([], set(), 0)
    plain = [name for name in scored if not summary.conditions[name].parent] or list(scored)
    shared = set.intersection(*(scored[name] for name in plain))
    names = [
        name
        for name in scored
        if name in plain or not any(r.outcome is Outcome.SKIPPED and r.item.id in shared for r in summary.columns[name])
    ]
    ids = set.intersection(*(scored[name] for name in names))
    return Totalled(names, ids, len(set.union(*(scored[name] for name in names)) - ids))


def clearest_gap(groups: Mapping[str, Sequence[Result]]) -> tuple[str, str] | None:
    """A weaker and a stronger group, if any two differ beyond chance however the unsure replies are settled."""
    ranges = {name: ends for name, own in groups.items() if (ends := accuracy_range(own))}
    return widest_gap(ranges, lambda name, level: accuracy_interval(groups[name], level))


def widest_gap(
    ranges: Mapping[str, tuple[float, float]], interval: Callable[[str, float], tuple[float, float]]
) -> tuple[str, str] | None:
    """By Newcombe's interval for a difference, from each group's own `interval` at a confidence level.

    The best and the worst of many equal groups lie far apart, so the level has Bonferroni's correction for all pairs.
    """
    if len(ranges) < 2:
        return None
    ends = {name: interval(name, 1 - 0.05 / math.comb(len(ranges), 2)) for name in ranges}

    def at_least(pair: tuple[str, str]) -> float:
        weak, strong = pair
        high, low = ranges[weak][1], ranges[strong][0]
        return low - high - math.hypot(ends[weak][1] - high, low - ends[strong][0])

    widest = max(((weak, strong) for weak in ranges for strong in ranges if weak != strong), key=at_least)
    return widest if at_least(widest) > 0 else None


def reported_tags(summary: Summary) -> list[str]:
    """Those that name a few categories, and those that the user asked for."""
    tags = category_tags(summary.items)
    return list(dict.fromkeys([*tags, *["tier/scheme"] * ({"tier", "scheme"} <= set(tags)), *summary.manifest.by]))


def category_tags(items: Iterable[Item]) -> list[str]:
    values: dict[str, list[str]] = defaultdict(list)
    for item in items:
        for tag, value in item.tags.items():
            values[tag].append(value)
    few = {tag: own for tag, own in values.items() if len(set(own)) <= MOST_TAG_VALUES}
    return [tag for tag, own in few.items() if tag in _STANDARD_TAGS or not _is_free_text(own)]


def impersonal_tags(summary: Summary) -> list[str]:
    """Of the reported tags, those for a page of figures only.

    A value that is a sentence may quote a recording, and so may values that mostly belong to one, such as a name.
    """

    def is_impersonal(tag: str) -> bool:
        tagged = {(item.tags[tag], item.cluster) for item in summary.items if tag in item.tags}
        values = {value for value, _ in tagged}
        return len(tagged) >= 2 * len(values) and not any(map(_is_sentence, values))

    chosen = (*_STANDARD_TAGS, *summary.manifest.by)
    return [tag for tag in summary.figures(reported_tags) if tag in chosen or is_impersonal(tag)]


def _is_free_text(values: Sequence[str]) -> bool:
    """Most are sentences, or are phrases that never recur."""
    distinct = set(values)
    unique = len(distinct) == len(values) > 1
    wordy = [value for value in distinct if _is_sentence(value) or (unique and len(_WORD.findall(value)) > 2)]
    return 2 * len(wordy) > len(distinct)


def _is_sentence(value: str) -> bool:
    words = len(_WORD.findall(value))
    return words > _MOST_WORDS or (words > 2 and value.endswith(tuple(".?!。？！")))


def dimension_weights(summary: Summary) -> dict[str, float]:
    found = [(item.tags["dimension"], item.dimension_weight) for item in summary.items if "dimension" in item.tags]
    stated = {dimension: weight for dimension, weight in found if weight is not None} | dict(summary.manifest.weights)
    return {dimension: stated.get(dimension, 1.0) for dimension, _ in found}


def _figures(groups: Mapping[str, Sequence[Result]]) -> dict[str, TagFigures]:
    return {name: TagFigures(found, evidence_figures(own)) for name, own in groups.items() if (found := accuracy(own))}
