"""One run against another in one figure, with all that is not known of their replies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from otoscope.analysis.accuracy import tag_of
from otoscope.analysis.intervals import Difference, bounded_difference, holm
from otoscope.analysis.item_scores import Columns, ItemScore, Metric, Values, metrics_of
from otoscope.analysis.power import clusters_to_show
from otoscope.analysis.rates import errors_saved, negated
from otoscope.analysis.sign_flip import exact_difference, sign_flip_p

ALPHA = 0.05
FLIP = 0.5
"""An item is gained or lost if it moves this far. Under `--repeats` its mean can move by less.

A transcript is gained or lost by a single error.
"""


@dataclass(frozen=True)
class Measure:
    """A metric under a condition, on the whole suite or on the items with one value of a tag."""

    condition: str
    metric: Metric = "accuracy"
    tag: str | None = None
    value: str | None = None

    @property
    def lower_is_better(self) -> bool:
        return self.metric == "wer"

    def of(self, columns: Columns) -> Columns:
        if (tag := self.tag) is None:
            return columns
        # One run's tag is enough, so that a suite whose column was renamed or dropped still has its pairs.
        keys = {key for own in columns.values() for key, score in own.items() if tag_of(score.item, tag) == self.value}
        return {run: {key: score for key, score in own.items() if key in keys} for run, own in columns.items()}


@dataclass(frozen=True)
class Contrast:
    """`run` less `against`."""

    measure: Measure
    run: str
    against: str
    difference: Difference
    """On the items to which both have a reply. Unsure replies may be right or wrong."""
    asked: Difference
    """On all the items that both have. Missing replies too may be right or wrong."""
    clusters: int
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    adjusted_p: float = 1.0
    exploratory: bool = True
    """It is not one of the tests that choose the leader."""
    more_recordings: int | None = None
    """That would decide a difference of this size four times in five. `None` if it is decided, or zero."""

    @property
    def change(self) -> Difference:
        """In the figure as it is shown. `difference` is positive where `run` is better, also for an error rate."""
        return negated(self.difference) if self.measure.lower_is_better else self.difference

    @property
    def p(self) -> float:
        """However the unsure and the missing replies turn out."""
        return max(self.difference.p, self.asked.p)

    @property
    def p_if_independent(self) -> float:
        """Of the items that flipped, had each a recording of its own."""
        return sign_flip_p([1] * len(self.gained) + [-1] * len(self.lost), [*self.gained, *self.lost])

    @property
    def decided(self) -> bool:
        return self.adjusted_p < ALPHA

    @property
    def awaits_replies(self) -> bool:
        """Only the missing replies keep it from being decided."""
        return self.difference.decided and not self.asked.decided

    def adjusted(self, p: float, alpha: float) -> "Contrast":
        """With `p` as its corrected p. `alpha` is the level that the correction left to it."""
        needed = clusters_to_show(self.difference.flips, self.clusters, alpha) if p >= ALPHA else None
        return replace(self, adjusted_p=p, more_recordings=needed and needed - self.clusters)


def contrast_of(measure: Measure, columns: Columns, run: str, against: str) -> Contrast | None:
    """`None` where the two have no reply to the same item."""
    pair = measure.of({name: columns.get(name, {}) for name in (run, against)})
    asked = [(score, pair[against][key]) for key, score in pair[run].items() if key in pair[against]]
    means = ((row, row[0].mean(measure.metric), row[1].mean(measure.metric)) for row in asked)
    moved = [(row, new - old) for row, new, old in means if new is not None and old is not None]
    if not moved:
        return None
    rows = [row for row, _ in moved]
    incomplete, flip = any(new.missing or old.missing for new, old in asked), FLIP
    if measure.metric == "wer":
        if not (answered := _errors_saved(rows)):
            return None
        whole, flip = (incomplete and _errors_saved(asked)) or answered, 1e-9
    else:
        whole = answered = _paired(rows, [gap for _, gap in moved], measure.metric, missing=False)
        if measure.metric == "accuracy" and incomplete:
            whole = _paired(asked, [new.earned - old.earned for new, old in asked], measure.metric, missing=True)
    gained, lost = (tuple(new.item.id for (new, _), gap in moved if sign * gap >= flip) for sign in (1, -1))
    return Contrast(measure, run, against, answered, whole, len({new.item.cluster for new, _ in rows}), gained, lost)


def tag_measures(condition: str, tag: str, columns: Columns) -> Iterator[Measure]:
    metric = metrics_of(columns)[0]
    values = {tag_of(score.item, tag) or "" for column in columns.values() for score in column.values()}
    return (Measure(condition, metric, tag, value) for value in sorted(values - {""}))


def corrected(contrasts: Sequence[Contrast]) -> list[Contrast]:
    """By Holm's method."""
    adjusted = holm([each.p for each in contrasts])
    return [each.adjusted(p, ALPHA / len(contrasts)) for each, p in zip(contrasts, adjusted, strict=True)]


def _errors_saved(rows: Sequence[tuple[ItemScore, ItemScore]]) -> Difference | None:
    first, second = ([score.tally for score in side if score.tally] for side in zip(*rows, strict=True))
    return errors_saved(first, second, [(not new.marks, not old.marks) for new, old in rows])


def _paired(
    rows: Sequence[tuple[ItemScore, ItemScore]], guesses: Sequence[float], metric: Metric, *, missing: bool
) -> Difference:
    clusters = [new.item.cluster for new, _ in rows]
    bounds = [
        gap_bounds(new, old, metric, missing=missing) if missing or new.unsure or old.unsure else (guess, guess)
        for (new, old), guess in zip(rows, guesses, strict=True)
    ]
    return bounded_difference(guesses, bounds, clusters, exact_difference)


def gap_bounds(new: ItemScore, old: ItemScore, metric: Metric, *, missing: bool) -> tuple[float, float]:
    """The least and the most that `new` may exceed `old` by. Equal unsure replies share a verdict, and so cancel."""
    known, unknown = 0.0, []
    shares: dict[tuple[object, Values], float] = defaultdict(float)
    for score, sign in ((new, 1), (old, -1)):
        share = sign / (len(score.marks) + score.missing * missing)
        unknown.append(share * score.missing * missing)
        for mark in score.marks:
            if mark.unsure:
                shares[mark.unsure] += share
            else:
                known += share * (getattr(mark.values, metric) or 0)
    unknown += [share * (getattr(if_right, metric) or 0) for (_, if_right), share in shares.items()]
    return known + sum(min(0, each) for each in unknown), known + sum(max(0, each) for each in unknown)
