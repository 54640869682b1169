"""People's verdicts on a sample of replies: how they correct the scores, and what they say of the scorer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.intervals import Difference, Estimate, paired_difference
from otoscope.core.assessment import Assessment, Assessor
from otoscope.core.item import Item
from otoscope.core.result import Attempt, Purpose, Result
from otoscope.storage.files import digest_of


@dataclass(frozen=True, kw_only=True)
class SpotCheckLine:
    """A line of a run's journal of spot checks."""

    id: str
    subject: str
    """See `subject_of`."""
    conditions: tuple[str, ...]
    """Those under which the reply was drawn into the sample."""
    reviewer: str
    correct: bool
    satisfied: bool


@dataclass(frozen=True)
class SpotCheckFigures:
    """Of one condition. The three shares are of the sample alone."""

    rules_accuracy: Estimate | None
    """Over all results, before any correction."""
    satisfaction: Estimate | None
    agreement: Estimate | None
    shift: Difference | None
    """The reviewers' accuracy less the rules'."""
    to_correct: tuple[str, ...]
    to_wrong: tuple[str, ...]
    split: int
    """Replies on which the reviewers tie, so that the rules' outcome stands."""
    lapsed: int
    """Replies that have changed since they were checked, or whose item has."""
    reviewers: tuple[str, ...]


def subject_of(item: Item, attempt: Attempt) -> str | None:
    """A hash of all that a verdict rests on; `None` where there is no single reply to judge."""
    if attempt.reply is None or attempt.rotations:
        return None
    return digest_of([item.question, item.target.accepted, item.options, attempt.reply.text, str(attempt.reply.finish)])


def attach(items: Sequence[Item], attempts: Sequence[Attempt], rulings: Iterable[SpotCheckLine]) -> list[Attempt]:
    """Each attempt with each reviewer's last word on it.

    A verdict holds for the same reply under any condition, or two equal replies would differ in a delta.
    """
    by_id = {item.id: item for item in items}
    by_item: dict[str, list[SpotCheckLine]] = defaultdict(list)
    for ruling in rulings:
        by_item[ruling.id].append(ruling)

    def checks(attempt: Attempt) -> tuple[Assessment, ...]:
        if not (own := by_item.get(attempt.id)):
            return ()
        subject = subject_of(by_id[attempt.id], attempt)
        headline = attempt.purpose is Purpose.HEADLINE
        drawn = [each for each in own if headline and attempt.condition.name in each.conditions]
        sampled = any(each.subject == subject for each in drawn)
        standing = [each for each in own if each.subject == subject]
        latest = {each.reviewer.casefold(): each for each in standing or drawn}
        return tuple(
            Assessment(
                by=Assessor.PERSON,
                name=each.reviewer,
                correct=each.correct,
                satisfied=each.satisfied,
                sampled=sampled,
                lapsed=not standing,
            )
            for each in latest.values()
        )

    def checked(attempt: Attempt) -> Attempt:
        by_models = [each for each in attempt.assessments if each.by is not Assessor.PERSON]
        return replace(attempt, assessments=(*by_models, *checks(attempt)))

    return list(map(checked, attempts))


def by_the_rules(result: Result) -> Result:
    return replace(result, score=result.overruled, overruled=None) if result.overruled else result


def spot_check_figures(results: Sequence[Result]) -> SpotCheckFigures | None:
    """`results` are one condition's."""
    checks = [check for result in results for check in result.attempt.assessed_by(Assessor.PERSON)]
    if not checks:
        return None
    ruled = [by_the_rules(result) for result in results]
    sample = [
        each
        for each in ruled
        if each.outcome.scored and any(c.sampled for c in each.attempt.assessed_by(Assessor.PERSON))
    ]
    decided = [each for each in sample if each.attempt.verdict_of(Assessor.PERSON) is not None]
    columns = [bool(each.attempt.verdict_of(Assessor.PERSON)) for each in decided], [each.correct for each in decided]
    return SpotCheckFigures(
        rules_accuracy=accuracy(ruled),
        satisfaction=accuracy(
            sample, lambda each: fmean(check.satisfied for check in each.attempt.assessed_by(Assessor.PERSON))
        ),
        agreement=accuracy(decided, lambda each: each.attempt.verdict_of(Assessor.PERSON) == each.correct),
        shift=paired_difference(*columns, [each.item.cluster for each in decided]) if decided else None,
        to_correct=tuple(each.item.id for each in results if each.overruled and each.correct),
        to_wrong=tuple(each.item.id for each in results if each.overruled and not each.correct),
        split=len(sample) - len(decided),
        lapsed=sum(any(check.lapsed for check in each.attempt.assessed_by(Assessor.PERSON)) for each in results),
        reviewers=tuple(sorted({check.name for check in checks if not check.lapsed})),
    )
