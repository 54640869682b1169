"""Whether a run may take the place of its baseline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal

from otoscope.analysis.accuracy import tag_of
from otoscope.analysis.contrast import ALPHA, Contrast, Measure, contrast_of, tag_measures
from otoscope.analysis.intervals import Difference, holm
from otoscope.analysis.item_scores import Columns, metrics_of
from otoscope.analysis.leaderboard import luck_of_the_best, ranking
from otoscope.analysis.power import clusters_to_bound, clusters_to_show, detectable_loss
from otoscope.core.item import Item

Against = Literal["first", "previous", "best"]
MOST_LACKING = 0.05
"""The share of the baseline's items that a candidate may be without."""


class GateStatus(IntEnum):
    """The values are the command's exit statuses. Where several apply, the first in this order stands."""

    FELL = 1
    """A figure fell significantly."""
    INCOMPLETE = 3
    """The tested run or the baseline is incomplete."""
    NOT_COVERED = 2
    """The runs cannot be compared, as when the tested run lacks the baseline's items."""
    INCONCLUSIVE = 4
    """The data cannot show that the loss is within `--margin`, or unsure replies could hide a loss."""
    PASSED = 0
    """The gate passes."""

    @classmethod
    def among(cls, statuses: Iterable["GateStatus"]) -> "GateStatus":
        return min(statuses, key=list(cls).index, default=cls.PASSED)


@dataclass(frozen=True)
class GateRules:
    against: Against = "first"
    margin: float | None = None
    """A fraction."""
    by: tuple[str, ...] = ()
    suites: int = 1
    """That are gated together, and share the chance of a false alarm."""

    def earlier(self, runs: Sequence[str]) -> Sequence[str]:
        """Those that can be the baseline."""
        return {"first": runs[:1], "previous": runs[-2:-1], "best": runs[:-1]}[self.against]

    def candidates(self, runs: Sequence[str]) -> Sequence[str]:
        return runs[1:] if self.against == "first" else runs[-1:]


@dataclass(frozen=True)
class GateInput:
    runs: Sequence[str]
    condition: str | None
    """The deciding one. `None` where the baseline only guessed."""
    table: Mapping[str, Columns]
    """By each condition to test."""
    failed_calls: Mapping[str, int] = field(default_factory=dict)
    edited: Mapping[str, Sequence[Item]] = field(default_factory=dict)
    """By run, its items under the deciding condition that are in no column because another run has them otherwise."""


@dataclass(frozen=True)
class Check:
    contrast: Contrast
    fell: bool
    """However the unsure replies are settled."""
    could_have_fallen: bool
    """If they are all settled for the baseline."""
    recordings_needed: int | None
    """Where its items would show a fall if they were independent, and its recordings are too few to: how many would."""


@dataclass(frozen=True)
class Coverage:
    """Of the baseline's items under the deciding condition."""

    items: int
    lacking: int
    values: tuple[tuple[str, str], ...]
    """Of `--by`, with their tags: those of which the candidate has no item at all."""
    cited: int
    """Those that have C.G. and B.G."""
    uncited: int
    """Those of them that the candidate answered without being asked for evidence."""

    @property
    def lacks_items(self) -> bool:
        return self.lacking > MOST_LACKING * self.items

    @property
    def lacks_evidence(self) -> bool:
        return self.uncited > MOST_LACKING * self.cited

    @property
    def enough(self) -> bool:
        return self.items > 0 and not (self.lacks_items or self.lacks_evidence or self.values)


@dataclass(frozen=True)
class MarginTest:
    """Of accuracy under the deciding condition."""

    largest_loss: float
    """The one-sided 95% bound, with unsure and missing replies settled for the baseline."""
    passed: bool
    awaits_grader: bool
    recordings_needed: int | None
    """In all, to show either a fall or a loss within the margin. `None` if more would not help."""


@dataclass(frozen=True)
class Candidate:
    run: str
    checks: list[Check]
    coverage: Coverage
    failed_calls: dict[str, int]
    """Its own and the baseline's, where there are any."""
    deciding: Contrast | None
    """Accuracy on the whole suite under the deciding condition."""
    margin: MarginTest | None
    detectable_loss: float | None

    @property
    def regressions(self) -> list[Contrast]:
        return [check.contrast for check in self.checks if check.fell]

    @property
    def unproven_falls(self) -> list[Check]:
        return [check for check in self.checks if check.recordings_needed]

    @property
    def recordings_needed(self) -> int | None:
        sizes = [self.margin.recordings_needed if self.margin else None, *(c.recordings_needed for c in self.checks)]
        return max(filter(None, sizes), default=None)

    @property
    def awaits_grader(self) -> bool:
        hidden = any(check.could_have_fallen and not check.fell for check in self.checks)
        return hidden or bool(self.margin and self.margin.awaits_grader)

    @property
    def faults(self) -> list[GateStatus]:
        beyond_margin = self.margin and not self.margin.passed
        found = {
            GateStatus.FELL: bool(self.regressions),
            GateStatus.INCOMPLETE: bool(self.failed_calls),
            GateStatus.NOT_COVERED: not self.coverage.enough,
            GateStatus.INCONCLUSIVE: bool(self.awaits_grader or self.unproven_falls or beyond_margin),
        }
        return [status for status, applies in found.items() if applies]

    @property
    def status(self) -> GateStatus:
        return GateStatus.among(self.faults)


@dataclass(frozen=True)
class Gate:
    rules: GateRules
    condition: str | None
    baseline: str
    luck: float
    """What the baseline's accuracy is taken to owe to its being picked as the best."""
    candidates: list[Candidate]

    @property
    def status(self) -> GateStatus:
        return GateStatus.among(each.status for each in self.candidates)

    @property
    def regressions(self) -> list[Contrast]:
        return [contrast for each in self.candidates for contrast in each.regressions]


def gate_runs(given: GateInput, rules: GateRules) -> Gate:
    earlier, runs = rules.earlier(given.runs), rules.candidates(given.runs)
    deciding = given.table.get(given.condition or "", {})
    choices = {run: deciding[run] for run in earlier if run in deciding}
    baseline = next(iter(ranking(choices)), earlier[-1])
    luck, whole = luck_of_the_best(choices), Measure(given.condition or "", metrics_of(deciding)[0])
    # Items to which the baseline has no reply can show no fall.
    table = {
        condition: {**columns, baseline: {key: each for key, each in columns.get(baseline, {}).items() if each.marks}}
        for condition, columns in given.table.items()
    }
    contrasts = [
        contrast
        for measure in _measures(table, whole.condition, rules.by)
        for run in runs
        if (contrast := contrast_of(measure, table[measure.condition], run, baseline))
    ]
    # Any earlier run could have been the best, and any suite can raise the alarm.
    chances = len(earlier) * rules.suites
    falls, could_fall = (_adjusted(contrasts, chances, favourable=each) for each in (True, False))
    alpha = ALPHA / chances / max(1, sum(each.measure.tag is None for each in contrasts))

    def matters(contrast: Contrast, p: float, reading: Difference) -> bool:
        allowance = luck if contrast.measure == whole else 0
        return p < ALPHA and (rules.margin is None or _largest_loss(reading, allowance) > rules.margin)

    def check(contrast: Contrast, p: float, least_p: float) -> Check:
        gap = contrast.difference
        p = max(p, gap.p)
        fell, could_have = matters(contrast, p, gap.most), matters(contrast, least_p, gap.least)
        level = alpha if contrast.measure.tag is None else ALPHA / chances / len(contrasts)
        unproven = p >= ALPHA and matters(contrast, contrast.p_if_independent * ALPHA / level, gap.most)
        return Check(
            replace(contrast, adjusted_p=p), fell, could_have, _recordings_needed(contrast, level) if unproven else None
        )

    checks = list(map(check, contrasts, falls, could_fall))

    def candidate(run: str) -> Candidate:
        own = [each for each in checks if each.contrast.run == run]
        main = next((each.contrast for each in own if each.contrast.measure == whole), None)
        return Candidate(
            run,
            own,
            _coverage(table.get(whole.condition, {}), run, baseline, given.edited.get(baseline, ()), rules.by),
            {name: calls for name in (run, baseline) if (calls := given.failed_calls.get(name))},
            main,
            _margin_test(main, rules.margin, luck, alpha) if main and rules.margin is not None else None,
            detectable_loss(main.difference.flips, main.clusters, alpha) if main else None,
        )

    return Gate(rules, given.condition, baseline, luck, list(map(candidate, runs)))


def _measures(table: Mapping[str, Columns], deciding: str, tags: Sequence[str]) -> Iterator[Measure]:
    for condition in sorted(table, key=lambda name: name != deciding):
        yield from (Measure(condition, metric) for metric in metrics_of(table[condition]))
    for tag in tags:
        yield from tag_measures(deciding, tag, table.get(deciding, {}))


def _adjusted(contrasts: Sequence[Contrast], chances: int, *, favourable: bool) -> list[float]:
    """Holm's p of a fall, with the unsure replies settled for the candidate or against it.

    The values of `--by` are corrected together with the totals, and the totals among themselves, so that asking for
    a breakdown never hides a fall of the whole.
    """
    readings = (each.difference.most if favourable else each.difference.least for each in contrasts)
    falls = [reading.p if reading.value < 0 else 1.0 for reading in readings]
    totals = sum(each.measure.tag is None for each in contrasts)
    return [min(1.0, p * chances) for p in [*holm(falls[:totals]), *holm(falls)[totals:]]]


def _recordings_needed(contrast: Contrast, alpha: float) -> int | None:
    """`None` unless it is a loss, and either none could have been detected or this one should have been."""
    gap = contrast.difference
    if -gap.most.value <= (detectable_loss(gap.flips, contrast.clusters, alpha) or 0):
        return None
    return clusters_to_show(gap.flips, contrast.clusters, alpha)


def _largest_loss(reading: Difference, luck: float) -> float:
    return -reading.flips.bound(-1, reading.flips.quantile(1 - ALPHA)) - luck


def _margin_test(contrast: Contrast, margin: float, luck: float, alpha: float) -> MarginTest:
    gap = contrast.difference
    largest = max(_largest_loss(each, luck) for each in (gap.least, contrast.asked.least))
    needed = None
    if _largest_loss(gap, luck) > margin:
        sizes = [
            clusters_to_bound(gap.flips, contrast.clusters, ALPHA, margin, max(0.0, -gap.value - luck)),
            clusters_to_show(gap.flips, contrast.clusters, alpha) if gap.value < 0 else None,
        ]
        needed = min(filter(None, sizes), default=None)
    awaits_grader = _largest_loss(gap.most, luck) <= margin < _largest_loss(gap.least, luck)
    return MarginTest(largest, largest <= margin, awaits_grader, needed)


def _coverage(columns: Columns, run: str, baseline: str, edited: Sequence[Item], tags: Sequence[str]) -> Coverage:
    needed = [*(score.item for score in columns.get(baseline, {}).values()), *edited]
    answered = {key: score for key, score in columns.get(run, {}).items() if score.marks}
    cited = [key for key, score in columns.get(baseline, {}).items() if score.mean("bg") is not None]

    def values(items: Iterable[Item]) -> set[tuple[str, str]]:
        return {(tag, value) for item in items for tag in tags if (value := tag_of(item, tag))}

    held = [item for item in needed if item.id in answered]
    return Coverage(
        items=len(needed),
        lacking=len(needed) - len(held),
        values=tuple(sorted(values(needed) - values(held))),
        cited=len(cited),
        uncited=sum(key in answered and answered[key].mean("bg") is None for key in cited),
    )
