"""Whose verdicts a condition's score rests on, and why some replies are still unsure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import accuracy_range
from otoscope.core.assessment import Assessor
from otoscope.core.result import Result
from otoscope.core.score import Basis
from otoscope.scoring.graders.local import LocalGrader


@dataclass(frozen=True)
class BasisFigures:
    counts: dict[Basis, int]
    """Of the results with a reply."""
    accuracy_range: tuple[float, float] | None
    unreadable_verdicts: int
    """Unsure replies of which the grader said neither right nor wrong."""
    other_language: int
    """Unsure replies that no grader was asked about, and that the local one does not take."""
    ungraded: int
    """Those that it does take."""
    open_replies: int
    """Those of a rubric that no grader was asked about."""

    @property
    def unsure(self) -> int:
        return self.counts[Basis.UNSURE]


def basis_figures(results: Sequence[Result]) -> BasisFigures:
    scored = [result for result in results if result.outcome.replied]
    counts = Counter(result.score.basis for result in scored)
    unsure = [(result, result.attempt.assessed_by(Assessor.GRADER)) for result in scored if result.unsure]
    unasked = [(r, r.score.doubt) for r, verdicts in unsure if r.score.doubt and not verdicts]
    taken = [LocalGrader().takes(r.item, doubt) for r, doubt in unasked if r.outcome.scored]
    return BasisFigures(
        {basis: counts[basis] for basis in Basis},
        accuracy_range(scored),
        unreadable_verdicts=sum(r.score.unreadable_verdict or any(not each.error for each in own) for r, own in unsure),
        other_language=taken.count(False),
        ungraded=taken.count(True),
        open_replies=len(unasked) - len(taken),
    )
