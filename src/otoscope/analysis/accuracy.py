"""Accuracy over a set of results: whole, by tag, by dimension, and against another condition."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from otoscope.analysis.intervals import Difference, Estimate, paired_difference, proportion
from otoscope.core.item import Item
from otoscope.core.result import Result

LAYERS = {
    "acoustic_perception": "perception",
    "language_reference": "understanding",
    "pragmatic_reasoning": "understanding",
    "logical_reasoning": "reasoning",
    "knowledge": "reasoning",
    "long_memory": "reasoning",
}
"""The layer of each standard dimension, in the order in which they are reported."""


def accuracy(results: Iterable[Result], value: Callable[[Result], float] = lambda r: r.score.value) -> Estimate | None:
    """Over the results that were scored; `None` if none was."""
    scored = [result for result in results if result.outcome.scored]
    if not scored:
        return None
    return proportion([float(value(result)) for result in scored], [result.item.cluster for result in scored])


def tag_of(item: Item, tag: str) -> str | None:
    """`language` and `cluster` can be grouped by like tags, and `tier/scheme` is one tag within another."""
    if value := item.tags.get(tag) or {"language": item.language, "cluster": item.cluster}.get(tag):
        return value
    values = [tag_of(item, part) or "" for part in tag.split("/")] if "/" in tag else [""]
    return "/".join(values) if all(values) else None


def grouped(results: Iterable[Result], by: str | Callable[[Item], str | None]) -> dict[str, list[Result]]:
    """By a tag, or a function of the item. Dimensions and layers come in their standard order."""
    groups: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        if name := tag_of(result.item, by) if isinstance(by, str) else by(result.item):
            groups[name].append(result)
    known = [*LAYERS, *dict.fromkeys(LAYERS.values())]
    order = sorted(groups, key=lambda name: (known.index(name) if name in known else len(known), name))
    return {name: groups[name] for name in order}


def aligned(*columns: Iterable[Result]) -> list[tuple[Result, ...]]:
    """A row for each item that is scored in every column."""
    first, *others = ({result.item.id: result for result in column if result.outcome.scored} for column in columns)
    return [
        (result, *(other[key] for other in others)) for key, result in first.items() if all(key in o for o in others)
    ]


def weighted_total(results: Iterable[Result], weights: Mapping[str, float]) -> Estimate | None:
    """The weighted mean of the dimensions' accuracies. A dimension without a weight has 1."""
    scored = [
        (result, dimension)
        for result in results
        if result.outcome.scored and (dimension := result.item.tags.get("dimension")) and weights.get(dimension, 1)
    ]
    if not scored:
        return None
    sizes = Counter(dimension for _, dimension in scored)
    return proportion(
        [result.score.value for result, _ in scored],
        [result.item.cluster for result, _ in scored],
        [weights.get(dimension, 1) / sizes[dimension] for _, dimension in scored],
    )


def difference(first: Sequence[Result], second: Sequence[Result]) -> Difference | None:
    """`first` less `second`, on the items scored in both."""
    rows = aligned(first, second)
    if not rows:
        return None
    return paired_difference(
        [one.score.value for one, _ in rows],
        [other.score.value for _, other in rows],
        [one.item.cluster for one, _ in rows],
    )


def pairs_right(results: Iterable[Result]) -> Estimate | None:
    """The share of `pair`s in which every item is right, among those of two or more that were all scored."""
    pairs = [own for own in grouped(results, lambda item: item.pair).values() if len(own) > 1]
    whole = [own for own in pairs if all(result.outcome.scored for result in own)]
    if not whole:
        return None
    return proportion([float(all(r.correct for r in own)) for own in whole], [own[0].item.cluster for own in whole])
