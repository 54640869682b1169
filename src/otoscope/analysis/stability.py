"""How far a condition's accuracy moves with the prompt, and between repeats."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from otoscope.analysis.accuracy import accuracy, difference
from otoscope.analysis.intervals import Difference, Estimate
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result

HEADLINE = "headline"


@dataclass(frozen=True)
class Stability:
    """All on the items that every variant scored."""

    accuracy: dict[str, Estimate]
    against_headline: dict[str, Difference]
    spread: float
    """The highest accuracy less the lowest."""
    unstable: tuple[str, ...]
    """Items that were right in some variants and not in others."""


def stability(summary: Summary) -> dict[str, Stability]:
    """For each condition that was run with further prompts or repeats."""
    every_variant: dict[str, list[Result]] = {name: [] for name in summary.conditions}
    for result in (*summary.results, *summary.variants):
        # Only the headline's replies are spot-checked, and a correction is no instability.
        every_variant[result.attempt.condition.name].append(replace(result, score=result.automatic))
    return {name: found for name, results in every_variant.items() if (found := _stability(results))}


def _stability(results: Sequence[Result]) -> Stability | None:
    """`results` are one condition's, of every variant."""
    names = list(dict.fromkeys(result.attempt.variant or HEADLINE for result in results))
    by_item: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in results:
        if result.outcome.scored:
            by_item[result.item.id][result.attempt.variant or HEADLINE] = result
    shared = {item_id: found for item_id, found in by_item.items() if len(found) == len(names)}
    if len(names) < 2 or not shared:
        return None
    columns = {name: [found[name] for found in shared.values()] for name in names}
    accuracies = {name: estimate for name in names if (estimate := accuracy(columns[name]))}
    values = [estimate.value for estimate in accuracies.values()]
    return Stability(
        accuracies,
        {name: gap for name in names if name != HEADLINE and (gap := difference(columns[name], columns[HEADLINE]))},
        max(values) - min(values),
        tuple(item_id for item_id, found in shared.items() if len({each.correct for each in found.values()}) > 1),
    )
