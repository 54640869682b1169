"""What taking the evidence away shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import aligned
from otoscope.analysis.intervals import Difference, Estimate, paired_difference, proportion
from otoscope.core.result import Result
from otoscope.core.score import Outcome

Columns = Mapping[str, Sequence[Result]]


@dataclass(frozen=True)
class Share:
    """The items of some group that a thing is true of."""

    estimate: Estimate
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Ablation:
    """Of one condition. A part is `None` where its modifier was not run, or no item fits."""

    not_found: Share | None
    """Of its wrong answers, those that are right once all but the evidence is hidden."""
    without_evidence: Share | None
    """Of its right answers, those that stay right with the evidence hidden."""
    rests_on_citation: Share | None
    """Of its right answers with a citation, those lost when that is hidden and kept under a random mask."""
    citation_effect: Difference | None
    """On those, the share lost without the citation less the share lost under the random mask."""


def ablations(columns: Columns) -> dict[str, Ablation]:
    found = {name: _ablation(name, columns) for name in columns}
    return {name: ablation for name, ablation in found.items() if any(vars(ablation).values())}


def _ablation(name: str, columns: Columns) -> Ablation:
    def rows(outcome: Outcome, *modifiers: str) -> list[tuple[Result, ...]]:
        every = aligned(columns[name], *(columns.get(f"{name}@{modifier}", ()) for modifier in modifiers))
        return [row[1:] for row in every if row[0].outcome is outcome]

    cited = rows(Outcome.CORRECT, "no-cited", "random-mask")
    lost, lost_by_chance = ([not row[column].correct for row in cited] for column in (0, 1))
    return Ablation(
        _share([(masked, masked.correct) for (masked,) in rows(Outcome.WRONG, "only-evidence")]),
        _share([(masked, masked.correct) for (masked,) in rows(Outcome.CORRECT, "no-evidence")]),
        _share([(masked, control.correct and not masked.correct) for masked, control in cited]),
        paired_difference(lost, lost_by_chance, [row[0].item.cluster for row in cited]) if cited else None,
    )


def _share(judged: Sequence[tuple[Result, bool]]) -> Share | None:
    if not judged:
        return None
    estimate = proportion([float(holds) for _, holds in judged], [result.item.cluster for result, _ in judged])
    return Share(estimate, tuple(result.item.id for result, holds in judged if holds))
