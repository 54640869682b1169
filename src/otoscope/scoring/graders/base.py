"""What a grader is."""

from abc import ABC, abstractmethod

from otoscope.core.assessment import Assessment
from otoscope.core.item import Item
from otoscope.core.request import Ask
from otoscope.core.score import Doubt


class Grader(ABC):
    version: int
    """Part of the signature. Raise it with any change that can alter a verdict."""

    def takes(self, item: Item, doubt: Doubt) -> bool:
        """Whether it can be trusted with this reply. One that it does not take stays unsure."""
        return True

    @abstractmethod
    async def grade(self, item: Item, doubt: Doubt, ask: Ask) -> Assessment: ...


def shortened(text: str, characters: int) -> str:
    """An answer stands first or last."""
    if len(text) <= characters:
        return text
    head, tail = text[: characters * 3 // 5], text[-characters * 2 // 5 :]
    return f"{head.rsplit(maxsplit=1)[0]} ... {tail.split(maxsplit=1)[-1]}"
