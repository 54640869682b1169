"""What each item is worth to a run when runs are compared, which is not always what its own report says."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from otoscope.analysis.accuracy import counted, said
from otoscope.analysis.intervals import Estimate, proportion
from otoscope.analysis.rates import Tally, pooled
from otoscope.analysis.summary import Summary
from otoscope.core.item import Item
from otoscope.core.result import Result
from otoscope.core.score import Outcome
from otoscope.scoring.error_rate import count_errors
from otoscope.scoring.grounding import ground

Metric = Literal["accuracy", "cg", "bg", "wer"]
"""`wer` is whichever error rate the language calls for. Its differences are errors saved, so that more is better."""
METRICS: tuple[Metric, ...] = ("accuracy", "cg", "bg")
_REPEAT = re.compile(r"repeat \d+")


class Values(NamedTuple):
    accuracy: float
    cg: float | None = None
    bg: float | None = None
    wer: float | None = None
    """Negated."""


class Mark(NamedTuple):
    """One reply's."""

    values: Values
    unsure: tuple[object, Values] | None = None
    """Where the rules only guess: what was said, and its values if that is right. Equal replies have equal ones."""


@dataclass(frozen=True, slots=True)
class ItemScore:
    item: Item
    marks: tuple[Mark, ...]
    """One for each repeat that has a reply."""
    missing: int = 0
    """The repeats that failed or were skipped."""
    tally: Tally | None = None
    """A transcript's errors. One that is missing has left out every word."""

    def mean(self, metric: Metric = "accuracy") -> float | None:
        if len(self.marks) == 1:
            only: float | None = getattr(self.marks[0].values, metric)
            return only
        values = [value for mark in self.marks if (value := getattr(mark.values, metric)) is not None]
        return sum(values) / len(values) if values else None

    @property
    def earned(self) -> float:
        """Its accuracy if a missing reply earns nothing."""
        return (self.mean() or 0.0) * (len(self.marks) / (len(self.marks) + self.missing))

    @property
    def unsure(self) -> bool:
        return any(mark.unsure for mark in self.marks)


Column = Mapping[str, ItemScore]
"""One run's under one condition, by the item's id."""
Columns = Mapping[str, Column]
"""By run."""


def score_table(runs: Mapping[str, Summary], left_out: Collection[str]) -> dict[str, Columns]:
    """By condition. An item to which no run has a reply is in no column."""
    table: dict[str, dict[str, Column]] = defaultdict(dict)
    for name, summary in runs.items():
        for condition, column in _columns(summary).items():
            table[condition][name] = column
    found: dict[str, Columns] = {}
    for condition, columns in table.items():
        answered = {key for column in columns.values() for key, score in column.items() if score.marks}
        if kept := answered.difference(left_out):
            found[condition] = {name: {k: v for k, v in own.items() if k in kept} for name, own in columns.items()}
    return found


def metrics_of(columns: Columns) -> tuple[Metric, ...]:
    """The first is the one that runs are ranked by."""
    return ("wer",) if any(score.tally for column in columns.values() for score in column.values()) else METRICS


def estimate(scores: Collection[ItemScore], metric: Metric) -> Estimate | None:
    if metric == "wer":
        return pooled([score.tally for score in scores if score.tally and score.marks])
    means = [(mean, score.item.cluster) for score in scores if (mean := score.mean(metric)) is not None]
    return proportion([mean for mean, _ in means], [cluster for _, cluster in means]) if means else None


def repeats_of(summary: Summary) -> dict[str, dict[str, list[Result]]]:
    """The results that an item's score rests on, by condition and item."""
    repeats: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in (*summary.results, *summary.variants):
        variant = result.attempt.variant
        if (variant is None or _REPEAT.fullmatch(variant)) and not summary.rules.leaves_out(result.item):
            repeats[result.attempt.condition.name][result.item.id].append(result)
    return repeats


def _columns(summary: Summary) -> dict[str, Column]:
    own = {_key(result): result.outcome for result in (*summary.own.results, *summary.own.variants)}
    repeats = repeats_of(summary)
    early = {_key(each) for items in repeats.values() for each in _ahead_of_grader(items.values())}

    def score(results: list[Result]) -> ItemScore:
        if summary.transcribes:
            return _transcript_score(results[0], summary)
        replied = (result for result in results if _has_reply(result) and _key(result) not in early)
        marks = tuple(_mark(result, own[_key(result)]) for result in replied)
        return ItemScore(results[0].item, marks, len(results) - len(marks))

    return {name: {key: score(results) for key, results in items.items()} for name, items in repeats.items()}


def _ahead_of_grader(items: Collection[list[Result]]) -> list[Result]:
    """The failures that are scored, but in no accuracy until other replies have a verdict."""
    results = [each for own in items for each in own]
    kept = set(map(_key, counted(results)))
    return [each for each in results if each.outcome.scored and _key(each) not in kept]


def _transcript_score(result: Result, summary: Summary) -> ItemScore:
    item = result.item
    said, written = item.transcript.words if item.transcript else "", result.score.extracted or ""
    counts = count_errors(said, written, item.language, summary.normaliser)
    tally = Tally(counts.errors, counts.reference_units, item.cluster, item.tags.get(summary.rules.mean_over or ""))
    if not result.outcome.scored:
        return ItemScore(item, (), 1, tally)
    return ItemScore(item, (Mark(Values(result.score.value, wer=-tally.errors / max(1, tally.units))),), 0, tally)


def _key(result: Result) -> tuple[str, str, str | None]:
    return result.item.id, result.attempt.condition.name, result.attempt.variant


def _has_reply(result: Result) -> bool:
    """An official rule may score a failed call as wrong, but that is no evidence against the model.

    Nor is a reply without a verdict.
    """
    return result.attempt.reply is not None and result.outcome not in (Outcome.ERROR, Outcome.UNGRADED)


def _mark(result: Result, own_outcome: Outcome) -> Mark:
    """A reply that an official rule drops is wrong here, and so is a refusal from which it reads a letter."""
    grounding = result.score.grounding
    credit = result.outcome.scored and (own_outcome.answered or not own_outcome.scored)
    cited = (grounding.cg * credit, grounding.bg * credit) if grounding else ()
    values = Values(result.score.value * credit, *cited)
    if not result.unsure:
        return Mark(values)
    if_right = grounding and ground(result.item.evidence, grounding.cited, correct=True)
    return Mark(values, (said(result), Values(1.0, if_right.cg, if_right.bg) if if_right else Values(1.0)))
