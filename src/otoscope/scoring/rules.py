"""What every set of scoring rules is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from otoscope.core.item import Item
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.target import LETTERS


class Rules(ABC):
    name: str
    version: str
    """Part of the signature. Raise it with any change that can alter a score."""
    prompt: str | None = None
    """The prompt preset that a run under these rules defaults to."""
    cites: bool = False
    """Whether they always ask for evidence."""
    judged: bool = False
    """Whether they rest on a judge, who is then asked about every reply: see `Assessor.JUDGE`."""
    verbatim: bool = False
    """Whether they read a file's `choices` and `answer` as they stand: see `Item.published`."""

    def score(self, item: Item, attempt: Attempt) -> Score:
        if attempt.skipped is not None or self.leaves_out(item) or self.discards(attempt):
            return Score(Outcome.SKIPPED)
        return self._judge(item, attempt)

    def leaves_out(self, item: Item) -> str | None:
        """Why the item is not in these rules' denominator, if it is not."""
        return None

    def discards(self, attempt: Attempt) -> str | None:
        """Why the reply takes its item out of the denominator, if it does."""
        return None

    def submission(self, predictions: Mapping[str, str]) -> object:
        """The JSON that the benchmark's leaderboard takes for these, by id. `None` if it takes none."""
        return None

    @abstractmethod
    def _judge(self, item: Item, attempt: Attempt) -> Score:
        """The score of an attempt that has a reply, or whose call failed."""


def keyed_options(item: Item) -> frozenset[int]:
    """The options that a key of letters accepts: of identical ones, only that which `option_kinds` marks."""
    marked = frozenset(at for at, kind in enumerate(item.choice.option_kinds) if kind == "correct")
    return marked or item.choice.right_options


def picked(item: Item, option: int, *, right: bool) -> Score:
    """The score of a letter, which may lie past the item's options."""
    if right:
        return Score(Outcome.CORRECT, LETTERS[option], exact=True)
    kind = item.choice.option_kinds[option] if option < len(item.choice.option_kinds) else None
    return Score(Outcome.WRONG, LETTERS[option], kind if kind and kind != "correct" else None)
