"""What every set of scoring rules is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from otoscope.core.item import Item
from otoscope.core.manifest import Manifest
from otoscope.core.request import Reply
from otoscope.core.result import Attempt, Result
from otoscope.core.score import Outcome, Score
from otoscope.core.target import LETTERS


class Term(NamedTuple):
    """One item's part in a weighted mean."""

    item: Item
    value: float
    weight: float = 1.0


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
    normaliser: str | None = None
    """Rules that name one are for transcripts, whose errors are counted after it."""
    mean_over: str | None = None
    """The tag over whose values their error rate is a plain mean."""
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

    def departures(self, manifest: Manifest, items: Sequence[Item]) -> Iterator[str]:
        """Each way in which a run of `items` is not scored as by the authors. With none, its figures are official."""
        return iter(())

    def figures(self, results: Sequence[Result]) -> Mapping[str, Sequence[Term]]:
        """By name, those that the authors report beside plain accuracy. `results` are one condition's scored ones."""
        return {}

    def submission(self, predictions: Mapping[str, str]) -> object:
        """The JSON that the benchmark's leaderboard takes for these, by id. `None` if it takes none."""
        return None

    def for_authors(self, item: Item, reply: Reply) -> Mapping[str, object] | None:
        """Where these rules stand in for part of the authors', the row of the Parquet file that their script reads."""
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
