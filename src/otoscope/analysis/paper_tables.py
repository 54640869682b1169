"""Runs by the values of a tag, as the benchmarks' papers report them. All rest on the leaderboard's items."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from otoscope.analysis.accuracy import grouped, tag_of
from otoscope.analysis.breakdowns import MOST_TAG_VALUES, dimension_weights, impersonal_tags
from otoscope.analysis.contrast import gap_bounds
from otoscope.analysis.error_kinds import error_kinds
from otoscope.analysis.intervals import Difference, Estimate, Flips, bounded_difference, proportion
from otoscope.analysis.item_scores import METRICS, Column, Columns, ItemScore, Metric, estimate, metrics_of
from otoscope.analysis.leaderboard import board_items
from otoscope.analysis.published import Published
from otoscope.analysis.run_setup import one_model
from otoscope.analysis.summary import Summary

T = TypeVar("T")
Weights = Mapping[str, float]

_REPORTED = (
    *("dimension", "tier", "level", "capability", "tier/scheme", "task"),
    *("modality", "category", "task_domain", "difficulty"),
)
"""The tags by which the benchmarks report, as their importers name them. A suite's main one comes first."""
_HEARING = ("audio", "oracle", "asr")
_ABLATED = ("audio", "asr", "video", "video+asr")


@dataclass(frozen=True)
class Cell:
    estimate: Estimate
    missing: int
    """The cell's other items, to which the run has no reply."""
    best: bool
    """No run earns more on the cell's items, where a missing reply earns nothing."""


@dataclass(frozen=True)
class Line(Generic[T]):
    """One figure, for each value of a tag and over them all."""

    by_value: dict[str, T]
    whole: T | None
    weighted: T | None
    """The weighted total, which only dimensions have."""


@dataclass(frozen=True)
class TagTable:
    tag: str | None
    """`None` where only totals are shown, so that published ones have a place."""
    values: list[str]
    lines: dict[tuple[str, Metric], Line[dict[str, Cell]]]
    """By condition and metric. Each place holds the runs' cells."""
    delta_oracle: Line[dict[str, Difference]] | None


@dataclass(frozen=True)
class PaperTables:
    by_tag: list[TagTable]
    asked_for: tuple[str, ...]
    """The tags that `--by` named."""
    error_kinds: dict[str, dict[str, dict[str, Estimate]]]
    """Shares by run, tier and kind, under the deciding condition. Empty unless the suite has tiers."""
    ablations: dict[str, dict[str, dict[Metric, Difference]]]
    """By run and condition: `av` less that condition."""
    published: Sequence[Published]


def paper_tables(
    runs: Mapping[str, Summary],
    scores: Mapping[str, Columns],
    deciding: str,
    *,
    by: Sequence[str],
    published: Sequence[Published],
    private: bool,
) -> PaperTables:
    boards = {condition: _Board(columns) for condition, columns in scores.items()}
    tables: list[TagTable] = []
    if deciding in boards:
        named = [*by, *(tag for run in runs.values() for tag in run.manifest.by), *(each.tag for each in published)]
        tags = dict.fromkeys([*_reported(runs.values(), boards[deciding], private), *filter(None, named)])
        tables = [table for tag in tags if (table := _tag_table(runs, boards, deciding, tag)).values]
        if published and not tables:
            tables = [_tag_table(runs, boards, deciding, None)]
    tiered = any(table.tag == "tier" for table in tables)
    kinds = {name: _error_kinds(run, deciding, boards[deciding]) for name, run in runs.items()} if tiered else {}
    ablations = {name: own for name, run in runs.items() if (own := _ablations(name, run, boards))}
    return PaperTables(tables, tuple(by), {name: own for name, own in kinds.items() if own}, ablations, published)


class _Board:
    """The runs' scores under one condition, on the items of its leaderboard."""

    def __init__(self, columns: Columns) -> None:
        self.columns, largest = columns, max(columns.values(), key=len)
        self.items = {key: largest[key].item for key in board_items(columns)}

    def groups(self, tag: str | None) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for key, item in self.items.items():
            if tag and (value := tag_of(item, tag)):
                groups[value].append(key)
        return groups

    def cells(self, keys: Collection[str], metric: Metric, weights: Weights | None = None) -> dict[str, Cell]:
        found: dict[str, tuple[Estimate, int, float]] = {}
        shares = dict(zip(keys, self._shares(keys, weights), strict=True))
        for run, column in self.columns.items():
            means = {key: mean for key in keys if key in column and (mean := column[key].mean(metric)) is not None}
            missing = sum(key not in column or not column[key].marks for key in keys)
            if metric == "wer":
                if weights is None and (rate := estimate([column[key] for key in means], metric)):
                    found[run] = rate, missing, 0 if missing else 1 / (1 + rate.value)
            elif means:
                clusters = [column[key].item.cluster for key in means]
                mean_of = proportion(list(means.values()), clusters, self._shares(means, weights))
                earned = sum(
                    shares[key] * (column[key].earned if metric == "accuracy" else means[key]) for key in means
                )
                found[run] = mean_of, missing, earned
        most = max((earned for *_, earned in found.values()), default=0)
        return {
            run: Cell(figure, missing, len(self.columns) > 1 and earned > max(0, most - 1e-9))
            for run, (figure, missing, earned) in found.items()
        }

    def gap(
        self, run: str, other: Column, keys: Iterable[str], metric: Metric, weights: Weights | None = None
    ) -> Difference | None:
        """The run here less its `other` column, on the items that have the metric in both."""
        own = self.columns.get(run, {})
        pairs = {key: (own[key], other[key]) for key in keys if key in own and key in other}
        gaps = {key: gap for key, pair in pairs.items() if (gap := _less(*pair, metric)) is not None}
        if not gaps:
            return None
        bounds, shares = [gap_bounds(*pairs[key], metric, missing=False) for key in gaps], self._shares(gaps, weights)
        clusters = [own[key].item.cluster for key in gaps]
        return bounded_difference(
            list(gaps.values()), bounds, clusters, lambda values, of: Flips.of(values, of, weights=shares).difference()
        )

    def _shares(self, keys: Collection[str], weights: Weights | None) -> list[float]:
        """With `weights`, the items of a dimension share its weight."""
        if weights is None:
            return [1.0] * len(keys)
        dimensions = [self.items[key].tags["dimension"] for key in keys]
        sizes = Counter(dimensions)
        return [weights[each] / sizes[each] for each in dimensions]


def _less(first: ItemScore, second: ItemScore, metric: Metric) -> float | None:
    one, other = first.mean(metric), second.mean(metric)
    return None if one is None or other is None else one - other


def _reported(runs: Collection[Summary], board: _Board, private: bool) -> list[str]:
    tags = [*_REPORTED, "language"] if board.groups("tier") else _REPORTED
    allowed = {tag for run in runs for tag in run.figures(impersonal_tags)} | {"tier/scheme", "language"}
    return [tag for tag in tags if (tag in allowed or not private) and len(board.groups(tag)) <= MOST_TAG_VALUES]


def _tag_table(runs: Mapping[str, Summary], boards: Mapping[str, _Board], deciding: str, tag: str | None) -> TagTable:
    hearing = [name for name in _HEARING if name in boards] if tag == "dimension" else []
    conditions = dict.fromkeys([deciding, *hearing])
    groups = {name: boards[name].groups(tag) for name in conditions}
    results = (result for run in runs.values() for name in conditions for result in run.columns.get(name, ()))
    values = [value for value in (grouped(results, tag) if tag else ()) if any(value in own for own in groups.values())]
    # All runs are weighted alike, as the first one is.
    stated = next(iter(runs.values())).figures(dimension_weights)
    weights = {value: stated.get(value, 1.0) for value in values} if tag == "dimension" else {}

    def weighted_keys(condition: str) -> list[str]:
        return [key for value, keys in groups[condition].items() if weights.get(value) for key in keys]

    def line(condition: str, metric: Metric) -> Line[dict[str, Cell]]:
        board = boards[condition]
        by_value = {value: board.cells(groups[condition].get(value, ()), metric) for value in values}
        return Line(by_value, board.cells(board.items, metric), board.cells(weighted_keys(condition), metric, weights))

    def deltas(keys: Collection[str], weights: Weights | None = None) -> dict[str, Difference]:
        return {
            name: gap
            for name, run in runs.items()
            if _comparable(run, "audio", "oracle")
            and (gap := boards["audio"].gap(name, boards["oracle"].columns.get(name, {}), keys, "accuracy", weights))
        }

    lines = {
        (name, metric): own
        for name in conditions
        for metric in (metrics_of(boards[name].columns) if name == deciding else METRICS[:1])
        if (own := line(name, metric)).whole
    }
    delta = None
    if {"audio", "oracle"} <= set(hearing):
        by_value = {value: deltas(groups["audio"].get(value, ())) for value in values}
        delta = Line(by_value, deltas(boards["audio"].items), deltas(weighted_keys("audio"), weights))
    return TagTable(tag, values, lines, delta)


def _comparable(run: Summary, first: str, second: str) -> bool:
    """A gap between two models says nothing of what either one heard."""
    ran = all(run.columns.get(name) for name in (first, second))
    return ran and one_model(run.manifest, run.conditions[first], run.conditions[second])


def _error_kinds(run: Summary, condition: str, board: _Board) -> dict[str, dict[str, Estimate]]:
    """A failed call is no error of the model's, whatever an official rule calls it."""
    results = [each for each in run.columns.get(condition, ()) if each.item.id in board.items and each.attempt.reply]
    return error_kinds(results).shares_by_tier


def _ablations(name: str, run: Summary, boards: Mapping[str, _Board]) -> dict[str, dict[Metric, Difference]]:
    def gaps(whole: _Board, other: Column) -> dict[Metric, Difference]:
        return {metric: gap for metric in METRICS if (gap := whole.gap(name, other, whole.items, metric))}

    return {
        other: own
        for other in _ABLATED
        if {"av", other} <= boards.keys()
        and _comparable(run, "av", other)
        and (own := gaps(boards["av"], boards[other].columns.get(name, {})))
    }
