"""What a metric is."""

from collections.abc import Callable
from dataclasses import dataclass

from otoscope.core.result import Result
from otoscope.core.target import ShortAnswer

SHORT_ANSWER_TABLE = "Auxiliary figures for short answers"


@dataclass(frozen=True)
class Metric:
    """A figure for one reply beside its outcome. The report gives its mean under each condition, with an interval."""

    name: str
    """Its key in `results.jsonl` and `summary.json`."""
    title: str
    """Its column's heading."""
    measure: Callable[[Result], float | None]
    """From 0 to 1, or `None` where it does not apply."""
    table: str = "Further metrics"
    """The title of the table that has its column. `[terms]` in a report's locale may translate both."""
    meaning: str = ""
    """A sentence for the reference."""


def short_answer_given(result: Result) -> str | None:
    """The answer as it was read from the reply; `None` unless a short answer was asked for and scored."""
    applies = isinstance(result.item.target, ShortAnswer) and result.outcome.scored
    return (result.score.extracted or "") if applies else None
