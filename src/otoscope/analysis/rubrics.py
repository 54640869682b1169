"""How many of their criteria the open replies meet."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from otoscope.analysis.intervals import Estimate, proportion
from otoscope.core.result import Result
from otoscope.core.target import Rubric


@dataclass(frozen=True)
class RubricFigures:
    replies: int
    criteria_met: Estimate | None
    """The mean of `share_met`, so each reply weighs the same."""
    met: int
    not_met: int
    unreadable: int


def verdicts(result: Result) -> list[tuple[str, bool | None]]:
    """Each criterion with the grader's verdict on it. Empty where none was graded."""
    target = result.item.target
    return list(zip(target.criteria, result.score.criteria, strict=False)) if isinstance(target, Rubric) else []


def share_met(result: Result) -> float | None:
    """Of the criteria with a readable verdict. An empty or blocked reply meets none."""
    if readable := [met for _, met in verdicts(result) if met is not None]:
        return fmean(readable)
    failed = isinstance(result.item.target, Rubric) and result.automatic.outcome.scored
    return 0.0 if failed and not result.automatic.outcome.answered else None


def rubric_figures(results: Sequence[Result]) -> RubricFigures | None:
    replied = [each for each in results if isinstance(each.item.target, Rubric) and each.outcome.replied]
    found = [met for each in replied for _, met in verdicts(each)]
    if not found:
        return None
    shares = [(share, each.item.cluster) for each in replied if (share := share_met(each)) is not None]
    mean = proportion([share for share, _ in shares], [cluster for _, cluster in shares]) if shares else None
    return RubricFigures(len(replied), mean, found.count(True), found.count(False), found.count(None))
