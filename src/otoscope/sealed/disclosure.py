"""How coarse a sealed suite's figures are, and so how much each can tell."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from otoscope.analysis.accuracy import tag_of
from otoscope.analysis.intervals import proportion
from otoscope.core.item import Item
from otoscope.sealed.protocol import SMALLEST_CELL, Figure

POOLED = "(others)"
_ITEMS_A_STEP = 4
_STEPS = (100, 50, 25, 20, 10, 5)
"""Into which 0 to 100% may be divided: whole points each."""


def steps_for(n: int) -> int:
    return next(steps for steps in _STEPS if steps * _ITEMS_A_STEP <= n)


def rounded_figure(values: Sequence[float], clusters: Sequence[str]) -> Figure:
    """Only `value` depends on the replies.

    An interval from the variance that was seen would tell the unrounded score and more. This one supposes the worst,
    that a cluster's items stand or fall together, and covers all that rounds to `value`.
    """
    n, steps = len(values), steps_for(len(values))
    level = math.floor(math.fsum(values) * steps / n + 0.5)
    independent = [str(at) for at in range(n**2 // sum(size**2 for size in Counter(clusters).values()))]
    lowest, highest = max(0.0, (level - 0.5) / steps), min(1.0, (level + 0.5) / steps)
    low, high = (proportion([end] * len(independent), independent).ci95 for end in (lowest, highest))
    interval = math.floor(100 * low[0]) / 100, math.ceil(100 * high[1]) / 100
    return Figure(n=n, value=level / steps, step=1 / steps, ci95=interval)


def cells(items: Sequence[Item], tag: str) -> dict[str, list[int]]:
    """The positions of the items with each value of `tag`; nothing unless that makes two cells.

    Small cells are pooled, and the pool filled up: one that was merely left out could be had by subtraction.
    """
    found: dict[str, list[int]] = defaultdict(list)
    for position, item in enumerate(items):
        found[tag_of(item, tag) or POOLED].append(position)
    pool = found.pop(POOLED, [])
    for name in sorted(found, key=lambda name: (len(found[name]), name)):
        if len(found[name]) < SMALLEST_CELL or 0 < len(pool) < SMALLEST_CELL:
            pool += found.pop(name)
    shown = dict(sorted(found.items())) | ({POOLED: pool} if pool else {})
    return shown if len(shown) > 1 else {}


def bits_a_submission(items: Sequence[Item], tag: str | None) -> float:
    """The most that the figures of one submission on all of `items` can tell of the answers."""
    grounded = sum(bool(item.evidence.audio or item.evidence.video) for item in items)
    sizes = [len(items), *[grounded] * 2 * (grounded >= SMALLEST_CELL)]
    sizes += map(len, cells(items, tag).values()) if tag else []
    return sum(math.log2(steps_for(size) + 1) for size in sizes)
