"""What a kind of target needs in order to be asked for and scored."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from typing import Generic, Literal, TypeVar

from otoscope.core.item import Item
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
    may_decline: bool = False
    """Whether a refusal can be the right reply, and so is scored like any other."""

    @abstractmethod
    def score(self, item: Item, target: T, reply: Reply) -> Score:
        """For a reply that the service itself did not block. `target` is the item's."""

    def instruct(self, target: T, language: Literal["en", "zh"]) -> str:
        """The instruction for one item. It must show nothing of the answer."""
        return self.instruction[language]

    def field_names(self, target: T) -> Iterable[str]:
        """The parts of the answer that have a verdict each, in `Score.fields`."""
        return ()

    def vote(self, item: Item, answer: str) -> Hashable:
        """Equal for answers that count as one in a majority vote.

        It must not read the target: right answers would then gather in any wording, while wrong ones split.
        """
        return answer

    def unsettled(self, score: Score) -> bool:
        """Whether a judge's second opinion is worth asking for."""
        return score.outcome is Outcome.UNREADABLE
