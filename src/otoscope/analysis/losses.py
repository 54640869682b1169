"""The points that each diagnosed run loses to each cause."""

from collections.abc import Mapping

from otoscope.analysis.causes import Cause
from otoscope.analysis.intervals import proportion
from otoscope.analysis.proofs import CauseFigures, Proofs, proofs
from otoscope.analysis.summary import Summary


def losses(runs: Mapping[str, Summary]) -> dict[Cause, dict[str, CauseFigures]]:
    """The costliest cause first. Each has every diagnosed run, with the figures of that run's own report."""
    proven = {name: found for name, run in runs.items() if (found := run.own.figures(proofs)) and found.items}
    causes = dict.fromkeys(each.cause for found in proven.values() for each in found.causes)
    table = {cause: {name: _figures(found, cause) for name, found in proven.items()} for cause in causes}

    def place(cause: Cause) -> tuple[bool, float]:
        return cause is Cause.UNEXPLAINED, -sum(each.points.value for each in table[cause].values())

    return {cause: table[cause] for cause in sorted(table, key=place)}


def _figures(found: Proofs, cause: Cause) -> CauseFigures:
    if own := next((each for each in found.causes if each.cause is cause), None):
        return own
    clusters = [item.base.item.cluster for item in found.items.values()]
    return CauseFigures(cause, (), proportion([0.0] * len(clusters), clusters), established=False)
