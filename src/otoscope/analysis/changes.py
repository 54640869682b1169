"""The items that one run has right and another wrong, with what each run replied."""

from collections import defaultdict
from dataclasses import dataclass

from otoscope.analysis.comparison import Comparison
from otoscope.analysis.item_scores import ItemScore, repeats_of
from otoscope.core.item import Item
from otoscope.core.result import Result


@dataclass(frozen=True)
class Change:
    condition: str
    item: Item
    flips: list[tuple[str, str]]
    """Each a run that has it right, and one that has it wrong."""
    scores: dict[str, ItemScore]
    """Of the runs in `flips`, in the comparison's order."""
    results: dict[str, list[Result]]
    """Theirs, one for each repeat that has a reply."""


def changes(comparison: Comparison) -> list[Change]:
    """Those under the deciding condition first, and in the suite's order."""
    flips: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for each in comparison.contrasts:
        for keys, pair in ((each.gained, (each.run, each.against)), (each.lost, (each.against, each.run))):
            for key in keys:
                flips[each.measure.condition, key].append(pair)
    repeats = {name: repeats_of(run) for name, run in comparison.runs.items()}

    def change(condition: str, key: str) -> Change:
        runs = [run for run in comparison.runs if any(run in pair for pair in flips[condition, key])]
        scores = {run: comparison.scores[condition][run][key] for run in runs}
        results = {run: [each for each in repeats[run][condition][key] if each.attempt.reply] for run in runs}
        return Change(condition, scores[runs[0]].item, flips[condition, key], scores, results)

    return [
        change(condition, key)
        for condition in sorted(comparison.scores, key=lambda name: name != comparison.decision.condition)
        for key in dict.fromkeys(key for column in comparison.scores[condition].values() for key in column)
        if (condition, key) in flips
    ]
