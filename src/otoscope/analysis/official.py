"""Where a benchmark's official rule and Otoscope's score a reply differently, and whether its figures are official."""

from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import counted
from otoscope.analysis.intervals import Estimate, proportion
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result
from otoscope.core.score import Outcome, Score
from otoscope.scoring.rules import Term


@dataclass(frozen=True)
class Disagreement:
    official: Result
    own: Result


def disagreements(summary: Summary) -> list[Disagreement]:
    pairs = zip(summary.results, summary.own.results, strict=True)
    graded = (pair for pair in pairs if all(each.outcome is not Outcome.UNGRADED for each in pair))
    return [Disagreement(official, own) for official, own in graded if _marks(official.score) != _marks(own.score)]


def departures(summary: Summary) -> list[str]:
    """Why the figures by a benchmark's rule are not official. Empty if they are."""
    rules = summary.rules
    found = list(rules.departures(summary.manifest, [item for item in summary.items if not rules.leaves_out(item)]))
    ungraded = sum(result.outcome is Outcome.UNGRADED for result in summary.results)
    if ungraded and summary.own_rules:
        found.append(f"{ungraded} of the replies have no verdict")
    return found


def benchmark_figures(summary: Summary) -> dict[str, dict[str, Estimate]]:
    """By condition, those that the benchmark's authors report beside plain accuracy."""

    def mean(terms: Sequence[Term]) -> Estimate:
        items, values, weights = zip(*terms, strict=True)
        return proportion(values, [item.cluster for item in items], weights)

    rules = summary.rules
    found = {name: rules.figures(counted(own)) for name, own in summary.columns.items()}
    return {name: {title: mean(terms) for title, terms in own.items() if terms} for name, own in found.items()}


def _marks(score: Score) -> object:
    return score.outcome, score.grounding and (score.grounding.cg, score.grounding.bg, score.grounding.iou)
