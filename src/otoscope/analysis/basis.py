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
    """Of the scored results."""
    accuracy_range: tuple[float, float] | None
    unreadable_verdicts: int
    """Unsure replies of which the grader said neither right nor wrong."""
    other_language: int
    """Unsure replies that no grader was asked about, and that the local one does not take."""
    ungraded: int
    """Those that it does take."""

    @property
    def unsure(self) -> int:
        return self.counts[Basis.UNSURE]


def basis_figures(results: Sequence[Result]) -> BasisFigures:
    scored = [result for result in results if result.outcome.scored]
    counts = Counter(result.score.basis for result in scored)
    unsure = [(result, result.attempt.assessed_by(Assessor.GRADER)) for result in scored if result.unsure]
    taken = [LocalGrader().takes(r.item, r.score.doubt) for r, verdicts in unsure if r.score.doubt and not verdicts]
    return BasisFigures(
        {basis: counts[basis] for basis in Basis},
        accuracy_range(scored),
        unreadable_verdicts=sum(any(not each.error for each in verdicts) for _, verdicts in unsure),
        other_language=taken.count(False),
        ungraded=taken.count(True),
    )
