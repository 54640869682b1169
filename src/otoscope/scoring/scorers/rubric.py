"""Open replies. No rule can score one, so it has no score until a grader has judged each criterion."""

from collections.abc import Sequence
from dataclasses import replace

from otoscope.core.item import Item
from otoscope.core.language import Bilingual
from otoscope.core.request import Finish, Reply
from otoscope.core.score import UNGRADED, Basis, Doubt, Outcome, Score
from otoscope.core.target import Rubric
from otoscope.scoring.conversation import reply_words
from otoscope.scoring.scorers.base import Scorer
from otoscope.scoring.scorers.reading import UNREADABLE


class RubricScorer(Scorer[Rubric]):
    kind = Rubric
    # Any word on length or form could contradict a criterion.
    instruction = placeholder = Bilingual(en="", zh="")
    may_decline = True

    def score(self, item: Item, target: Rubric, reply: Reply) -> Score:
        if words := reply_words(reply):
            return replace(UNGRADED, doubt=Doubt(words))
        # Silence would meet every criterion that forbids something.
        empty = {Finish.LENGTH: Score(Outcome.TRUNCATED), Finish.REFUSAL: Score(Outcome.REFUSED)}
        return empty.get(reply.finish, UNREADABLE)

    def unsettled(self, score: Score) -> bool:
        return False


def all_met(criteria: Sequence[bool | None]) -> bool | None:
    """One that is not met settles it, even where another's verdict cannot be read."""
    return min(criteria, key=(False, None, True).index)


def by_criteria(criteria: Sequence[bool | None], reply: Reply) -> Score:
    """The score of an open reply with these verdicts."""
    if (met := all_met(criteria)) is None:
        return replace(UNGRADED, unreadable_verdict=True, criteria=tuple(criteria))
    failure = Outcome.TRUNCATED if reply.finish is Finish.LENGTH else Outcome.WRONG
    return Score(Outcome.CORRECT if met else failure, basis=Basis.GRADER, criteria=tuple(criteria))


SCORER = RubricScorer()
