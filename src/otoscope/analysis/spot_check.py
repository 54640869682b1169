"""People's verdicts on a sample of replies: how they correct the scores, and what they say of the scorer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.corrected import Scored, corrected_accuracy
from otoscope.analysis.intervals import Difference, Estimate, paired_difference, proportion
from otoscope.core.assessment import Assessment, Assessor, Stratum
from otoscope.core.item import Item
from otoscope.core.result import Attempt, Purpose, Result
from otoscope.core.score import Basis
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
    strata: Mapping[str, Stratum] = field(default_factory=dict)
    """By condition. Empty where the sample was a plain random one."""


@dataclass(frozen=True)
class BasisSample:
    """Of the replies that had one basis before people judged any."""

    replies: int
    checked: int
    agreement: Estimate | None


@dataclass(frozen=True)
class SpotCheckFigures:
    """Of one condition. Each estimate from the sample weighs a reply by the number that it stands for."""

    rules_accuracy: Estimate | None
    """Over all results, before any grader or person."""
    scorer_accuracy: Estimate | None
    """With the grader."""
    corrected: Estimate | None
    """As if people had judged every reply."""
    satisfaction: Estimate | None
    agreement: Estimate | None
    shift: Difference | None
    """The reviewers' accuracy less the scorer's."""
    by_basis: dict[Basis, BasisSample]
    to_correct: tuple[str, ...]
    to_wrong: tuple[str, ...]
    split: int
    """Replies on which the reviewers tie, so that the scorer's outcome stands."""
    lapsed: int
    """Replies that have changed since they were checked, or whose item has."""
    reviewers: tuple[str, ...]


def subject_of(item: Item, attempt: Attempt) -> str | None:
    """A hash of all that a verdict rests on; `None` where there is no single reply to judge."""
    if attempt.reply is None or attempt.rotations:
        return None
    return digest_of([item.question, item.target.accepted, item.options, attempt.said, str(attempt.reply.finish)])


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
        sampled = next((each for each in drawn if each.subject == subject), None)
        standing = [each for each in own if each.subject == subject]
        latest = {each.reviewer.casefold(): each for each in standing or drawn}
        return tuple(
            Assessment(
                by=Assessor.PERSON,
                name=each.reviewer,
                correct=each.correct,
                satisfied=each.satisfied,
                sampled=bool(sampled),
                stratum=sampled.strata.get(attempt.condition.name) if sampled else None,
                lapsed=not standing,
            )
            for each in latest.values()
        )

    def checked(attempt: Attempt) -> Attempt:
        by_models = [each for each in attempt.assessments if each.by is not Assessor.PERSON]
        assessments = (*by_models, *checks(attempt))
        return attempt if assessments == attempt.assessments else replace(attempt, assessments=assessments)

    return list(map(checked, attempts))


def spot_check_figures(results: Sequence[Result]) -> SpotCheckFigures | None:
    """`results` are one condition's."""
    checks = [check for result in results for check in _checks(result)]
    if not checks:
        return None
    scored = [each for each in results if each.outcome.replied]
    sampled = [each for each in scored if any(check.sampled for check in _checks(each))]
    # Where reviewers tie there is no verdict, and the other checks stand for that reply too.
    decided = [each for each in sampled if each.before_people]
    rates = _rates(decided, scored)
    # An open reply has no score by the rules, and may have none by the grader to agree with.
    graded = [each for each in scored if each.automatic.outcome.scored]
    compared = [each for each in decided if each.automatic.outcome.scored]
    by_rules = [each for each in graded if not each.automatic.criteria]
    changed = [each for each in graded if each.correct != each.automatic.correct]

    def mean(own: Sequence[Result], rates: Mapping[str, float], value: Callable[[Result], float]) -> Estimate | None:
        clusters, weights = [each.item.cluster for each in own], [1 / rates[each.item.id] for each in own]
        return proportion([float(value(each)) for each in own], clusters, weights) if own else None

    def agreement(own: Sequence[Result]) -> Estimate | None:
        return mean(
            [each for each in own if each.automatic.outcome.scored],
            rates,
            lambda each: each.correct == each.automatic.correct,
        )

    def of_basis(basis: Basis, replies: int) -> BasisSample:
        own = [each for each in decided if each.automatic.basis is basis]
        return BasisSample(replies, len(own), agreement(own))

    sizes = Counter(each.automatic.basis for each in scored)
    return SpotCheckFigures(
        rules_accuracy=accuracy(by_rules, lambda each: (each.overruled or each.score).value),
        scorer_accuracy=accuracy(graded, lambda each: each.automatic.value),
        corrected=corrected_accuracy([_scored(each, rates.get(each.item.id)) for each in scored]) if decided else None,
        satisfaction=mean(sampled, _rates(sampled, scored), lambda r: fmean(c.satisfied for c in _checks(r))),
        agreement=agreement(decided),
        shift=_shift(compared, rates) if compared else None,
        by_basis={basis: of_basis(basis, sizes[basis]) for basis in Basis if sizes[basis]},
        to_correct=tuple(each.item.id for each in changed if each.correct),
        to_wrong=tuple(each.item.id for each in changed if not each.correct),
        split=len(sampled) - len(decided),
        lapsed=sum(any(check.lapsed for check in _checks(each)) for each in results),
        reviewers=tuple(sorted({check.name for check in checks if not check.lapsed})),
    )


def _checks(result: Result) -> tuple[Assessment, ...]:
    return result.attempt.assessed_by(Assessor.PERSON)


def _rates(sample: Sequence[Result], replies: Sequence[Result]) -> dict[str, float]:
    """By id, the chance that each had of being checked. It counts the checks made, as a reviewer may stop early."""
    strata = {each.item.id: _checks(each)[0].stratum for each in sample}
    sizes: dict[str, int] = defaultdict(int)
    for stratum in filter(None, strata.values()):
        sizes[stratum.basis] = max(sizes[stratum.basis], stratum.size)
    drawn = Counter(stratum.basis for stratum in strata.values() if stratum)
    # A folder may hold a plain random sample too, which gave every item a further chance.
    plain = (len(sample) - drawn.total()) / max(len(replies), 1)

    def rate(result: Result) -> float:
        basis = stratum.basis if (stratum := strata[result.item.id]) else result.automatic.basis
        return min(1.0, plain + drawn[basis] / max(sizes[basis], 1))

    rates = {each.item.id: rate(each) for each in sample}
    return _calibrated(rates, replies) if drawn else rates


def _calibrated(rates: Mapping[str, float], replies: Sequence[Result]) -> dict[str, float]:
    """So that the checks of each basis stand for as many replies as it has.

    A reply that was graded between two rounds of checks was in two strata, and would otherwise count twice.
    """
    sizes, stood_for = Counter(each.automatic.basis for each in replies), defaultdict[Basis, float](float)
    bases = {each.item.id: each.automatic.basis for each in replies if each.item.id in rates}
    for key, basis in bases.items():
        stood_for[basis] += 1 / rates[key]
    return {key: min(1.0, rates[key] * stood_for[basis] / sizes[basis]) for key, basis in bases.items()}


def _scored(result: Result, rate: float | None) -> Scored:
    reply = Scored(result.item.cluster, result.automatic.basis, result.automatic.correct)
    return replace(reply, verdict=result.correct, rate=rate) if rate else reply


def _shift(sample: Sequence[Result], rates: Mapping[str, float]) -> Difference:
    return paired_difference(
        [each.score.value for each in sample],
        [each.automatic.value for each in sample],
        [each.item.cluster for each in sample],
        [1 / rates[each.item.id] for each in sample],
    )
