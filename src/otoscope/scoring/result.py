"""From a stored attempt to its result: the rules' score, the assessments that outrank it, and the metrics."""

from dataclasses import replace

from otoscope.core.assessment import Assessor
from otoscope.core.item import Item
from otoscope.core.result import Attempt, Result
from otoscope.core.score import Basis, Outcome, Score
from otoscope.core.target import LETTERS
from otoscope.scoring.grounding import ground
from otoscope.scoring.metrics import METRICS
from otoscope.scoring.official import OWN
from otoscope.scoring.rules import Rules
from otoscope.scoring.scorers.rubric import by_criteria


def score_attempt(item: Item, attempt: Attempt, rules: Rules) -> Result:
    result = _by_rules(item, attempt, rules)
    if rules is OWN:  # An official figure stays official.
        result = _assessed(result)
    metrics = {metric.name: value for metric in METRICS if (value := metric.measure(result)) is not None}
    return replace(result, score=replace(result.score, metrics=metrics)) if metrics else result


def _by_rules(item: Item, attempt: Attempt, rules: Rules) -> Result:
    if attempt.stretch != 1:
        item = item.stretched(attempt.stretch)
    discarded = map(rules.discards, (attempt, *(replace(attempt, reply=reply) for reply in attempt.rotations)))
    if reason := attempt.skipped is None and (rules.leaves_out(item) or next(filter(None, discarded), None)):
        attempt = replace(attempt, skipped=reason)
    score = rules.score(item, attempt)
    if not attempt.rotations:
        return Result(item, attempt, score)
    others = (
        rules.score(item.rotated(steps), replace(attempt, reply=reply))
        for steps, reply in enumerate(attempt.rotations, 1)
    )
    scores = (score, *others)
    # Right only if right in every order; otherwise the first failure stands, by the suite's own letters.
    steps, score = min(enumerate(scores), key=lambda pair: _precedence(pair[1]))
    if score.extracted in tuple(LETTERS):
        score = replace(score, extracted=LETTERS[(LETTERS.index(score.extracted) + steps) % len(scores)])
    return Result(item, attempt, score, scores)


def _precedence(score: Score) -> int:
    """A sure failure settles it, and otherwise any doubt leaves it unsure."""
    return (2 if score.correct else 1) if score.doubt else (3 if score.correct else 0)


def _assessed(result: Result) -> Result:
    """A grader settles only what the rules are unsure of. A person may overrule either."""
    attempt, rules = result.attempt, result.score
    if not (attempt.assessments and result.outcome.replied):
        return result
    graded = _graded(result) if rules.doubt else rules
    score = _with_verdict(result.item, graded, attempt.verdict_of(Assessor.PERSON), Basis.PERSON)
    return replace(
        result,
        score=score,
        overruled=None if score.correct == rules.correct or not rules.outcome.scored else rules,
        before_people=graded if score.basis is Basis.PERSON else None,
    )


def _graded(result: Result) -> Score:
    attempt = result.attempt
    criteria = [part.correct for each in attempt.assessed_by(Assessor.GRADER) for part in each.parts]
    if criteria and attempt.reply:
        return replace(by_criteria(criteria, attempt.reply), doubt=result.score.doubt)
    return _with_verdict(result.item, result.score, attempt.verdict_of(Assessor.GRADER), Basis.GRADER)


def _with_verdict(item: Item, score: Score, verdict: bool | None, basis: Basis) -> Score:
    if verdict is None or (verdict == score.correct and score.outcome.scored):
        return score if verdict is None else replace(score, basis=basis)
    marks = score.grounding and ground(
        item.evidence, score.grounding.cited, correct=verdict, bad=score.grounding.bad_intervals
    )
    if verdict:
        score = replace(score, fields=dict.fromkeys(score.fields, True), wrong_fields=())
    outcome = Outcome.CORRECT if verdict else Outcome.WRONG
    return replace(score, outcome=outcome, error_kind=None, exact=False, grounding=marks, basis=basis)
