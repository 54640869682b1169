"""Accuracy over a set of results: whole, by tag, by dimension, and against another condition."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean

from otoscope.analysis.intervals import Difference, Estimate, bounded_difference, proportion
from otoscope.core.dimensions import LAYERS, standard_dimension
from otoscope.core.item import Item
from otoscope.core.result import Result
from otoscope.core.score import Basis, Outcome

_VERDICTS = (Basis.GRADER, Basis.PERSON)


def counted(results: Iterable[Result]) -> list[Result]:
    """Those in accuracy's denominator.

    An empty reply fails without a grader. While no other reply to its kind of item has a verdict, it is left out too,
    or the figure would be one of failures alone.
    """
    found = list(results)
    if waiting := {type(each.item.target) for each in found if each.outcome is Outcome.UNGRADED}:
        waiting -= {type(each.item.target) for each in found if each.outcome.answered or each.score.basis in _VERDICTS}
    return [each for each in found if each.outcome.scored and type(each.item.target) not in waiting]


def accuracy(results: Iterable[Result], value: Callable[[Result], float] = lambda r: r.score.value) -> Estimate | None:
    """Over the results that were scored; `None` if none was."""
    scored = counted(results)
    if not scored:
        return None
    return proportion([float(value(result)) for result in scored], [result.item.cluster for result in scored])


def accuracy_range(results: Iterable[Result]) -> tuple[float, float] | None:
    """With every unsure or ungraded reply wrong, and with every one right."""
    bounds = [result.bounds for result in results if result.outcome.replied]
    return (fmean(low for low, _ in bounds), fmean(high for _, high in bounds)) if bounds else None


def accuracy_interval(results: Iterable[Result], level: float = 0.95) -> tuple[float, float]:
    """An interval that holds however the unsure replies are settled. Claims about an accuracy rest on this one."""
    scored = counted(results)
    if not scored:
        return 0.0, 1.0
    clusters = [result.item.cluster for result in scored]
    low, high = (proportion([each.bounds[end] for each in scored], clusters, level=level).ci95[end] for end in (0, 1))
    return low, high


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

    def place(name: str) -> tuple[int, str]:
        standard = standard_dimension(name) if by == "dimension" else name
        return known.index(standard) if standard in known else len(known), name

    return {name: groups[name] for name in sorted(groups, key=place)}


def aligned(*columns: Iterable[Result]) -> list[tuple[Result, ...]]:
    """A row for each item that is scored in every column."""
    first, *others = ({result.item.id: result for result in counted(column)} for column in columns)
    return [
        (result, *(other[key] for other in others)) for key, result in first.items() if all(key in o for o in others)
    ]


def weighted_total(results: Iterable[Result], weights: Mapping[str, float]) -> Estimate | None:
    """The weighted mean of the dimensions' accuracies. A dimension without a weight has 1."""
    scored = [
        (result, dimension)
        for result in counted(results)
        if (dimension := result.item.tags.get("dimension")) and weights.get(dimension, 1)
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
    return contrast(rows) if rows else None


def contrast(rows: Sequence[Sequence[Result]], weights: Sequence[float] = (1, -1)) -> Difference:
    """The mean over rows of a weighted sum of each row's results: by default, the first less the second.

    Every comparison of results goes through here, so that none is decided that unsure replies could overturn.
    """
    readings = [row_difference(row, weights) for row in rows]
    return bounded_difference(
        [guess for _, guess, _ in readings],
        [(least, most) for least, _, most in readings],
        [row[0].item.cluster for row in rows],
    )


def row_difference(row: Sequence[Result], weights: Sequence[float] = (1, -1)) -> tuple[float, float, float]:
    """One row's weighted sum: the least that it can be, as it is scored, and the most."""
    terms = _terms(row, weights)
    spans = [sorted(weight * end for end in result.bounds) for result, weight in terms]
    guess = sum(weight * result.score.value for result, weight in terms)
    return sum(low for low, _ in spans), guess, sum(high for _, high in spans)


def _terms(row: Sequence[Result], weights: Sequence[float]) -> list[tuple[Result, float]]:
    """Equal replies to one item are right or wrong together, so an unsure one gives its weight to its equal."""
    terms: list[tuple[Result, float]] = []
    for result, weight in sorted(zip(row, weights, strict=True), key=lambda term: term[0].unsure):
        equal = (at for at, (other, _) in enumerate(terms) if result.unsure and said(result) == said(other))
        if (at := next(equal, None)) is None:
            terms.append((result, weight))
        else:
            terms[at] = terms[at][0], terms[at][1] + weight
    return terms


def said(result: Result) -> object:
    """Equal, and hashable, for equal replies to one item."""
    replies = filter(None, (result.attempt.reply, *result.attempt.rotations))
    return result.item.id, result.item.target, tuple((tuple(each.text.split()), each.finish) for each in replies)


def pairs_right(results: Iterable[Result]) -> Estimate | None:
    """The share of `pair`s in which every item is right, among those of two or more that were all scored."""
    found = list(results)
    scored = set(map(id, counted(found)))
    pairs = [own for own in grouped(found, lambda item: item.pair).values() if len(own) > 1]
    whole = [own for own in pairs if scored.issuperset(map(id, own))]
    if not whole:
        return None
    return proportion([float(all(r.correct for r in own)) for own in whole], [own[0].item.cluster for own in whole])
