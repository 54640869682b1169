"""What taking the evidence away shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import aligned
from otoscope.analysis.causes import Cause
from otoscope.analysis.intervals import Difference, Estimate, paired_difference, proportion
from otoscope.analysis.run_setup import baselines
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.core.score import Outcome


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

    def rows(outcome: Outcome, *modifiers: str) -> list[tuple[Result, ...]]:
        every = aligned(columns[name], *(modified.get(modifier, ()) for modifier in modifiers))
        return [row[1:] for row in every if row[0].outcome is outcome]

    cited = rows(Outcome.CORRECT, "no-cited", "random-mask")
    lost, lost_by_chance = ([not row[column].correct for row in cited] for column in (0, 1))
    tested = {
        Cause.NOT_FOUND: [(masked, masked.correct) for (masked,) in rows(Outcome.WRONG, "only-evidence")],
        Cause.GUESSABLE: [(masked, masked.correct) for (masked,) in rows(Outcome.CORRECT, "no-evidence")],
        Cause.RESTS_ON_CITATION: [(masked, control.correct and not masked.correct) for masked, control in cited],
    }
    return Ablation(
        {cause: _share(own) for cause, own in tested.items() if own},
        paired_difference(lost, lost_by_chance, [row[0].item.cluster for row in cited]) if cited else None,
    )


def _share(tested: Sequence[tuple[Result, bool]]) -> ItemShare:
    estimate = proportion([float(holds) for _, holds in tested], [result.item.cluster for result, _ in tested])
    return ItemShare(estimate, tuple(result.item.id for result, holds in tested if holds))
