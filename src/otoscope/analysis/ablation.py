"""What taking the evidence away shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from otoscope.analysis.accuracy import aligned, row_difference, said
from otoscope.analysis.causes import Cause
from otoscope.analysis.intervals import Difference, Estimate, paired_difference, proportion, spanning
from otoscope.analysis.run_setup import baselines
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.core.score import Outcome, Score


@dataclass(frozen=True)
class ItemShare:
    """Of the items that were tested for a cause, those that show it."""

    estimate: Estimate
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Ablation:
    """Of one condition."""

    shares: dict[Cause, ItemShare]
    """A cause is left out where its modifier was not run, or no item could be tested."""
    citation_effect: Difference | None
    """Of the right answers, the share lost without the citation less the share lost under a random mask."""


@dataclass(frozen=True)
class _Row:
    base: Result
    """Without a mask."""
    tested: bool
    """Whether it has, as scored, the outcome that the masks put to the test."""
    masked: Sequence[Result]


_Measure = Callable[[_Row], Sequence[float]]
"""A row's value at its least, as scored, and at its most."""


def ablations(summary: Summary) -> dict[str, Ablation]:
    found = {name: _ablation(summary, name) for name in summary.figures(baselines)}
    return {name: ablation for name, ablation in found.items() if ablation.shares}


def _ablation(summary: Summary, name: str) -> Ablation:
    columns = summary.figures(baselines)
    modified = {
        each.last_modification.name: columns[each.name]
        for each in summary.conditions.values()
        if each.parent == name and each.last_modification and each.last_modification.argument is None
    }

    def rows(outcome: Outcome, *modifiers: str) -> list[_Row]:
        """With those whose unmasked reply is unsure, and so may yet have that outcome."""
        every = aligned(columns[name], *(modified.get(modifier, ()) for modifier in modifiers))
        return [
            _Row(base, base.outcome is outcome, [_given(base, outcome, each) for each in masked])
            for base, *masked in every
            if base.outcome is outcome or base.unsure
        ]

    cited = rows(Outcome.CORRECT, "no-cited", "random-mask")
    shares = {
        Cause.NOT_FOUND: _share(rows(Outcome.WRONG, "only-evidence"), _right),
        Cause.GUESSABLE: _share(rows(Outcome.CORRECT, "no-evidence"), _right),
        Cause.RESTS_ON_CITATION: _share(cited, lambda row: [max(0.0, each) for each in _lost(row)]),
    }
    effect = None
    if readings := _readings(cited, _lost):
        effect = spanning(*(paired_difference(values, [0.0] * len(values), clusters) for values, clusters in readings))
    return Ablation({cause: share for cause, share in shares.items() if share}, effect)


def _given(base: Result, outcome: Outcome, masked: Result) -> Result:
    """A reply that the mask left as it was has the outcome that put the item to the test."""
    if base.unsure and masked.unsure and said(base) == said(masked):
        return replace(masked, score=Score(outcome))
    return masked


def _right(row: _Row) -> Sequence[float]:
    (masked,) = row.masked
    return row_difference([masked], [1])


def _lost(row: _Row) -> Sequence[float]:
    """1 where the answer is lost without its citation and not under a random mask; -1 the other way round."""
    return row_difference(row.masked, (-1, 1))


def _readings(rows: Sequence[_Row], measure: _Measure) -> list[tuple[list[float], list[str]]]:
    """The values and their clusters: at their least, as scored, and at their most. None if no item was tested.

    An item whose unmasked reply is unsure is among those tested where that moves the mean outwards.
    """
    measured = [(row, measure(row)) for row in rows]
    if not (scored := [values[1] for row, values in measured if row.tested]):
        return []
    mean, readings = fmean(scored), []
    for at, direction in enumerate((-1, 0, 1)):
        kept = [
            (values[at], row.base.item.cluster)
            for row, values in measured
            if (direction * (values[at] - mean) >= 0 if direction and row.base.unsure else row.tested)
        ]
        readings.append(([value for value, _ in kept], [cluster for _, cluster in kept]))
    return readings


def _share(rows: Sequence[_Row], measure: _Measure) -> ItemShare | None:
    if not (readings := _readings(rows, measure)):
        return None
    estimates = [proportion(*reading) for reading in readings]
    ci95 = min(each.ci95[0] for each in estimates), max(each.ci95[1] for each in estimates)
    ids = tuple(row.base.item.id for row in rows if row.tested and measure(row)[1])
    return ItemShare(replace(estimates[1], ci95=ci95), ids)
