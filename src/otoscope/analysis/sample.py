"""A seeded sample of items that keeps the proportions of all their tags at once."""

from collections.abc import Sequence
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from otoscope.core.item import Item

_CANDIDATES = 200
"""The items on each side among which the best exchange is sought."""

Integers = NDArray[np.int64]


def balanced_sample(items: Sequence[Item], size: int, seed: int) -> list[Item]:
    """A simple random sample, mended by exchanges while a tag's value is a whole item off its share.

    Strata would not do, since crossed tags make more of them than there are items to take. The draw goes by a hash of
    each id, so it does not depend on the order of the rows, and a new row changes little. The items keep their order.
    """
    drawn = sorted(items, key=lambda item: sha256(f"{seed}:{item.id}".encode(errors="replace")).digest())
    values, taken = _tag_values(drawn), np.arange(len(drawn)) < size
    while _exchange(values, taken):
        pass
    ids = {item.id for item, kept in zip(drawn, taken, strict=True) if kept}
    return [item for item in items if item.id in ids]


def _tag_values(items: Sequence[Item]) -> Integers:
    """A row for each item and a column for each tag. Each value of each tag has a number of its own."""
    tags = [{"language": item.language, **item.tags} for item in items]
    numbers: dict[tuple[str, str | None], int] = {}
    columns = []
    for name in sorted({name for own in tags for name in own}):
        column = [(name, own.get(name)) for own in tags]
        # A tag that nearly every item has its own value of, such as a URL, has no proportions to keep.
        if len(set(column)) <= max(len(items) / 2, 10):
            columns.append([numbers.setdefault(value, len(numbers)) for value in column])
    return np.array(columns, dtype=np.int64).reshape(len(columns), len(items)).T


def _exchange(values: Integers, taken: NDArray[np.bool_]) -> bool:
    """Make one exchange that lowers the squared distance from the shares. Returns whether there was one."""
    total, in_suite = len(values), np.bincount(values.ravel())
    # In units of 1/total of an item. Whole numbers give every machine the same sample.
    excess = np.bincount(values[taken].ravel(), minlength=len(in_suite)) * total - in_suite * int(taken.sum())
    surplus = excess[values].sum(axis=1)
    for value in np.argsort(-np.abs(excess), kind="stable")[: np.count_nonzero(np.abs(excess) >= total)]:
        has, too_many = (values == value).any(axis=1), excess[value] > 0
        leaving = _foremost(np.flatnonzero(taken & (has == too_many))[::-1], surplus)
        joining = _foremost(np.flatnonzero(~taken & (has != too_many)), -surplus)
        old, new = values[leaving, None], values[None, joining]
        gains = ((excess[old] - excess[new] - total) * (old != new)).sum(axis=2)
        if gains.max() > 0:
            row, column = np.unravel_index(gains.argmax(), gains.shape)
            taken[leaving[row]], taken[joining[column]] = False, True
            return True
    return False


def _foremost(positions: NDArray[np.intp], merit: Integers) -> NDArray[np.intp]:
    return positions[np.argsort(-merit[positions], kind="stable")[:_CANDIDATES]]
