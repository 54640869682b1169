"""From a stored attempt to its result: the rules' score, the assessments that outrank it, and the metrics."""

from dataclasses import replace

from otoscope.core.assessment import Assessor
from otoscope.core.item import Item
from otoscope.core.result import Attempt, Result
from otoscope.core.score import Basis, Outcome
from otoscope.core.target import LETTERS
from otoscope.scoring.grounding import ground
from otoscope.scoring.metrics import METRICS
from otoscope.scoring.official import OWN
from otoscope.scoring.rules import Rules

_OUTRANKING = {Assessor.PERSON: Basis.PERSON, Assessor.GRADER: Basis.GRADER}
"""The highest first."""


def score_attempt(item: Item, attempt: Attempt, rules: Rules) -> Result:
    result = _by_rules(item, attempt, rules)
    if rules is OWN:  # An official figure stays official.
        result = _assessed(result)
    metrics = {metric.name: value for metric in METRICS if (value := metric.measure(result)) is not None}
    return replace(result, score=replace(result.score, metrics=metrics)) if metrics else result


def _by_rules(item: Item, attempt: Attempt, rules: Rules) -> Result:
    if attempt.stretch != 1:
        item = item.stretched(attempt.stretch)
    discarded = (rules.discards(replace(attempt, reply=reply)) for reply in (attempt.reply, *attempt.rotations))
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
    steps, score = next(((steps, each) for steps, each in enumerate(scores) if not each.correct), (0, score))
    if score.extracted in tuple(LETTERS):
        score = replace(score, extracted=LETTERS[(LETTERS.index(score.extracted) + steps) % len(scores)])
    return Result(item, attempt, score, scores)


def _assessed(result: Result) -> Result:
    score, attempt = result.score, result.attempt
    if not (attempt.assessments and result.outcome.scored):
        return result
    verdicts = ((attempt.verdict_of(assessor), basis) for assessor, basis in _OUTRANKING.items())
    verdict, basis = next((pair for pair in verdicts if pair[0] is not None), (None, score.basis))
    if verdict is None or verdict == score.correct:
        return replace(result, score=replace(score, basis=basis))
    marks = score.grounding and ground(
        result.item.evidence, score.grounding.cited, correct=verdict, bad=score.grounding.bad_intervals
    )
    outcome = Outcome.CORRECT if verdict else Outcome.WRONG
    overruling = replace(score, outcome=outcome, error_kind=None, exact=False, grounding=marks, basis=basis)
    return replace(result, score=overruling, overruled=score)
