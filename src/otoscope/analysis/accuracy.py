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


def accuracy(results: Iterable[Result], value: Callable[[Result], float] = lambda r: r.correct) -> Estimate | None:
    """Over the results that were scored; `None` if none was."""
    scored = [result for result in results if result.outcome.scored]
    if not scored:
        return None
    return proportion([float(value(result)) for result in scored], [result.item.cluster for result in scored])


def tag_of(item: Item, tag: str) -> str | None:
    """`language` and `cluster` are fields, but can be grouped by like tags."""
    return item.tags.get(tag) or {"language": item.language, "cluster": item.cluster}.get(tag)


def breakdown(results: Iterable[Result], group: Callable[[Item], str | None]) -> dict[str, Estimate]:
    groups: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        if name := group(result.item):
            groups[name].append(result)
    known = [*LAYERS, *dict.fromkeys(LAYERS.values())]
    order = sorted(groups, key=lambda name: (known.index(name) if name in known else len(known), name))
    return {name: estimate for name in order if (estimate := accuracy(groups[name]))}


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
        [float(result.correct) for result, _ in scored],
        [result.item.cluster for result, _ in scored],
        [weights.get(dimension, 1) / sizes[dimension] for _, dimension in scored],
    )


def difference(first: Sequence[Result], second: Sequence[Result]) -> Difference | None:
    """`first` less `second`, on the items scored in both."""
    others = {result.item.id: result for result in second if result.outcome.scored}
    shared = [result for result in first if result.outcome.scored and result.item.id in others]
    if not shared:
        return None
    return paired_difference(
        [result.correct for result in shared],
        [others[result.item.id].correct for result in shared],
        [result.item.cluster for result in shared],
    )
