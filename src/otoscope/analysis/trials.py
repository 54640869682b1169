"""The stored attempts of `otoscope diagnose`, by item, and the test of an experiment against its control."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from otoscope.core.result import Purpose, Result
from otoscope.core.trial import SCREENING, Experiment, Trial

_LEAST_LEAD = 1 / 3
"""Of the pairs, by which an experiment must lead. With many items a mere tendency would pass the test."""


def trial_of(result: Result) -> Trial:
    assert result.attempt.trial
    return result.attempt.trial


def shows_something(result: Result) -> bool:
    """A reply whose verdict cannot be read is no more a wrong one than a failed call is."""
    return result.outcome.replied if result.attempt.is_own_transcript else result.outcome.scored


@dataclass
class ItemTrials:
    base: Result
    """The headline's result from the recording as it is."""
    oracle: Result | None = None
    trials: list[Result] = field(default_factory=list)
    """Those that show something."""

    @property
    def failed(self) -> bool:
        return not self.base.correct

    @property
    def broken_turns(self) -> tuple[int, ...]:
        """Of a dialogue that failed: those with whose transcripts it was right, as places in `Item.user_speech`."""
        return next((trial_of(each).turns for each in self.results(Experiment.TURN_AS_TEXT) if each.correct), ())

    def results(self, experiment: Experiment, purpose: Purpose | None = None) -> list[Result]:
        own = (each for each in self.trials if trial_of(each).experiment is experiment)
        return [each for each in own if purpose in (None, each.attempt.purpose)]

    def first(self, experiment: Experiment, purpose: Purpose | None = None) -> Result | None:
        return next(iter(self.results(experiment, purpose)), None)

    def pairs(self, experiment: Experiment) -> dict[int, tuple[Result, Result]]:
        """By number, those of which both halves were answered."""
        changed, controls = (
            {trial_of(each).number: each for each in self.results(experiment, purpose)}
            for purpose in (Purpose.EXPERIMENT, Purpose.CONTROL)
        )
        return {number: (result, controls[number]) for number, result in changed.items() if number in controls}

    def passed_screening(self, experiment: Experiment) -> bool:
        pair = self.pairs(experiment).get(SCREENING)
        return bool(pair and pair[0].correct and not pair[1].correct)

    def flips(self, experiment: Experiment, *, cause_exists: bool) -> bool:
        """One flip may be luck. It is enough only where the test has shown that the experiment helps."""
        pairs = self.pairs(experiment).values()
        lead = sum(changed.correct - control.correct for changed, control in pairs)
        return 2 * lead >= len(pairs) and lead >= (1 if cause_exists else 2)


@dataclass(frozen=True)
class ControlTest:
    p: float
    recordings: int
    lead: float
    """The share of pairs by which the experiment is ahead."""

    def passes(self, tests: int = 1) -> bool:
        return self.p * tests < 0.05 and self.lead >= _LEAST_LEAD


def against_control(items: Iterable[ItemTrials], experiment: Experiment) -> ControlTest:
    """An exact permutation test, one-sided. Its pairs are fresh: they had no part in choosing the items.

    If the experiment does nothing, its arms and the control's can be swapped. They are swapped for all the items of a
    recording together, so a recording counts once. An unsure reply counts against the experiment, unless it
    is a control's and repeats the reply that failed: the experiment has then changed that reply to a right one.
    """
    arms: dict[str, Counter[tuple[int, bool]]] = defaultdict(Counter)
    count = 0
    for item in items:
        for number, (changed, control) in item.pairs(experiment).items():
            if number > SCREENING:
                arms[item.base.item.cluster][number, True] += changed.correct and not changed.unsure
                arms[item.base.item.cluster][number, False] += control.correct or _may_be_right(control, item.base)
                count += 1
    chances, seen, against = {0: 1.0}, 0, 0
    for own in arms.values():
        chances = _added(chances, [sum(chosen) for chosen in combinations(own.values(), len(own) // 2)])
        seen += sum(right for (_, changed), right in own.items() if changed)
        against += sum(right for (_, changed), right in own.items() if not changed)
    p = sum(chance for total, chance in chances.items() if total >= seen)
    return ControlTest(p, len(arms), (seen - against) / count if count else 0.0)


def _may_be_right(control: Result, base: Result) -> bool:
    return control.unsure and control.score.extracted != base.score.extracted


def _added(chances: dict[int, float], outcomes: Sequence[int]) -> dict[int, float]:
    added: dict[int, float] = defaultdict(float)
    for total, chance in chances.items():
        for outcome in outcomes:
            added[total + outcome] += chance / len(outcomes)
    return added


def by_item(headline: Iterable[Result], trials: Iterable[Result]) -> dict[str, ItemTrials]:
    """The items that were scored from their recording: with its picture, where they have one."""
    rows: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in headline:
        if result.outcome.scored:
            rows[result.item.id][result.attempt.condition.name] = result
    items = {
        key: ItemTrials(base, row.get("oracle"))
        for key, row in rows.items()
        if (base := row.get("av") or row.get("audio"))
    }
    for result in trials:
        if result.item.id in items and shows_something(result):
            items[result.item.id].trials.append(result)
    return items
