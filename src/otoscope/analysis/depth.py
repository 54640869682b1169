"""Accuracy by how far into a dialogue the scored turn lies."""

from otoscope.analysis.accuracy import accuracy, grouped
from otoscope.analysis.intervals import Estimate
from otoscope.analysis.summary import Summary


def by_depth(summary: Summary) -> dict[str, dict[int, Estimate]]:
    """By condition, and then by the number of the user's turn. Empty for a suite without dialogues."""
    if not any(item.history for item in summary.items):
        return {}
    groups = {name: grouped(results, lambda item: str(item.depth)) for name, results in summary.columns.items()}
    return {
        name: {int(depth): found for depth in sorted(own, key=int) if (found := accuracy(own[depth]))}
        for name, own in groups.items()
    }
