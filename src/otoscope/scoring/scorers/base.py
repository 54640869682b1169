"""What a kind of target needs in order to be asked for and scored."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from otoscope.core.language import Bilingual
from otoscope.core.request import Reply
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Target

T = TypeVar("T", bound=Target)


class Scorer(ABC, Generic[T]):
    kind: type[T]
    instruction: Bilingual
    """The prompt's sentence on the form that the answer should take."""
    placeholder: Bilingual
    """What stands for the answer where the prompt shows a JSON object."""

    @abstractmethod
    def score(self, question: str, target: T, reply: Reply) -> Score:
        """For a reply that the service itself did not refuse or block."""

    def unsettled(self, score: Score) -> bool:
        """Whether the reply may be right in words that the rules do not know, so that a judge is worth asking."""
        return score.outcome is Outcome.UNREADABLE
