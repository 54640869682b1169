"""Several runs side by side, on the items that they share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from otoscope.analysis.accuracy import accuracy, aligned, difference, grouped
from otoscope.analysis.evidence import EvidenceFigures, evidence_figures
from otoscope.analysis.intervals import Difference, Estimate, clusters_needed, holm
from otoscope.analysis.mismatch import edited_items, mismatches
from otoscope.analysis.summary import Summary
from otoscope.core.result import Result

ALPHA = 0.05
ByRun = dict[str, list[Result]]


@dataclass(frozen=True)
class LeaderboardRow:
    """One run under one condition, on the items that every run with that condition scored."""

    run: str
    accuracy: Estimate
    evidence: EvidenceFigures | None
    ranks: dict[str, int]
    """By accuracy, and by `cg` and `bg` where every run has them. Equal figures share a rank."""


@dataclass(frozen=True)
class Contrast:
    """`run` less `against`, on the items that both scored."""

    condition: str
    run: str
    against: str
    dimension: str | None
    difference: Difference
    clusters: int
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    adjusted_p: float = 1.0
    more_recordings: int | None = None
    """That would decide a difference of this size four times in five. `None` if it is decided, or zero."""

    @property
    def decided(self) -> bool:
        return self.adjusted_p < ALPHA


@dataclass(frozen=True)
class Comparison:
    runs: dict[str, Summary]
    """The first is the baseline."""
    leaderboards: dict[str, list[LeaderboardRow]]
    contrasts: list[Contrast]
    by_dimension: list[Contrast]
    always_right: dict[str, tuple[str, ...]]
    """For each condition, the items that tell no run from another because all get them right."""
    mismatches: list[str]

    def is_blind(self, condition: str) -> bool:
        return any(run.conditions[condition].blind for run in self.runs.values() if condition in run.conditions)

    @property
    def regressions(self) -> list[Contrast]:
        """Where a run is worse than the baseline beyond chance. Guessing worse is no regression."""
        baseline = next(iter(self.runs))
        worse = (each for each in self.contrasts if each.decided and each.difference.value < 0)
        return [each for each in worse if each.against == baseline and not self.is_blind(each.condition)]

    @property
    def hidden_regressions(self) -> list[Contrast]:
        """Those that would show if every unsure reply were settled for the baseline."""
        baseline, least = next(iter(self.runs)), [each.difference.least for each in self.contrasts]
        tested = zip(self.contrasts, least, holm([gap.p for gap in least]), strict=True)
        worse = (each for each, gap, p in tested if p < ALPHA and gap.value < 0)
        return [each for each in worse if each.against == baseline and not self.is_blind(each.condition)]


def compare_runs(runs: Mapping[str, Summary], remarks: Sequence[str], withheld: Sequence[str]) -> Comparison:
    noted, edited = [*remarks, *mismatches(runs, withheld)], edited_items(runs)
    if len({summary.manifest.rules for summary in runs.values()}) > 1:
        runs = {name: summary.own for name, summary in runs.items()}
    conditions: dict[str, ByRun] = {}
    for name, summary in runs.items():
        for result in summary.results:
            # An official rule scores a failed call as wrong, but that is no evidence against the model.
            if result.item.id not in edited and result.attempt.error is None and result.outcome.scored:
                conditions.setdefault(result.attempt.condition.name, {}).setdefault(name, []).append(result)
    conditions = {name: columns for name, columns in conditions.items() if len(columns) > 1}
    shared = {name: aligned(*columns.values()) for name, columns in conditions.items()}
    whole = [each for name, columns in conditions.items() for each in _contrasts(name, columns, None)]
    parts = [each for name, columns in conditions.items() for each in _dimension_contrasts(name, columns)]
    return Comparison(
        dict(runs),
        {name: _leaderboard(list(conditions[name]), rows) for name, rows in shared.items() if rows},
        _corrected(whole),
        # Corrected together with the totals, so that looking at dimensions too costs what it should.
        _corrected([*parts, *whole])[: len(parts)],
        {name: tuple(row[0].item.id for row in rows if all(r.correct for r in row)) for name, rows in shared.items()},
        noted,
    )


def _leaderboard(names: Sequence[str], rows: Sequence[tuple[Result, ...]]) -> list[LeaderboardRow]:
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    accuracies = {name: estimate for name, column in columns.items() if (estimate := accuracy(column))}
    evidence = {name: figures for name, column in columns.items() if (figures := evidence_figures(column))}
    scales = {"accuracy": {name: estimate.value for name, estimate in accuracies.items()}}
    if len(evidence) == len(names):
        scales["cg"] = {name: figures.cg.value for name, figures in evidence.items()}
        scales["bg"] = {name: figures.bg.value for name, figures in evidence.items()}

    def ranks(name: str) -> dict[str, int]:
        return {
            scale: 1 + sum(other > values[name] + 1e-12 for other in values.values())
            for scale, values in scales.items()
        }

    standings = [LeaderboardRow(name, accuracies[name], evidence.get(name), ranks(name)) for name in names]
    return sorted(standings, key=lambda standing: standing.ranks["accuracy"])


def _contrasts(condition: str, columns: ByRun, dimension: str | None) -> Iterator[Contrast]:
    for against, run in combinations(columns, 2):
        rows = aligned(columns[run], columns[against])
        if gap := difference(columns[run], columns[against]):
            gained = tuple(new.item.id for new, old in rows if new.correct and not old.correct)
            lost = tuple(new.item.id for new, old in rows if old.correct and not new.correct)
            yield Contrast(
                condition, run, against, dimension, gap, len({new.item.cluster for new, _ in rows}), gained, lost
            )


def _dimension_contrasts(condition: str, columns: ByRun) -> Iterator[Contrast]:
    groups = {name: grouped(column, "dimension") for name, column in columns.items()}
    for dimension in dict.fromkeys(dimension for own in groups.values() for dimension in own):
        yield from _contrasts(condition, {name: own.get(dimension, []) for name, own in groups.items()}, dimension)


def _corrected(contrasts: Sequence[Contrast]) -> list[Contrast]:
    corrected = []
    for contrast, p in zip(contrasts, holm([each.difference.p for each in contrasts]), strict=True):
        needed = clusters_needed(contrast.difference, contrast.clusters, ALPHA / len(contrasts)) if p >= ALPHA else None
        corrected.append(replace(contrast, adjusted_p=p, more_recordings=needed and needed - contrast.clusters))
    return corrected
