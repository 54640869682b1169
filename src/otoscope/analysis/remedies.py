"""What each remedy gained when the whole suite was run with it."""

from collections import defaultdict
from dataclasses import dataclass

from otoscope.analysis.accuracy import aligned, contrast
from otoscope.analysis.intervals import Difference
from otoscope.analysis.summary import Summary
from otoscope.analysis.trials import by_item, trial_of
from otoscope.core.result import Result
from otoscope.core.trial import Experiment


@dataclass(frozen=True)
class TestedRemedy:
    cause: str
    """Its key in the outputs."""
    flags: tuple[str, ...]
    gain: Difference
    better: tuple[str, ...]
    worse: tuple[str, ...]


def tested_remedies(summary: Summary) -> list[TestedRemedy]:
    """The best first."""
    items = by_item(summary.results, summary.trials).values()
    columns: dict[tuple[str, tuple[str, ...]], list[Result]] = defaultdict(list)
    for result in (each for item in items for each in item.results(Experiment.REMEDY)):
        columns[trial_of(result).remedies or "", trial_of(result).flags].append(result)
    found = []
    for (cause, flags), column in columns.items():
        if rows := aligned(column, [item.base for item in items]):
            better, worse = (
                tuple(now.item.id for now, before in rows if now.correct - before.correct == step) for step in (1, -1)
            )
            found.append(TestedRemedy(cause, flags, contrast(rows), better, worse))
    return sorted(found, key=lambda remedy: -remedy.gain.value)
