"""Figures that stand apart from the score: a judge's view, ROUGE-L and BERTScore."""

from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.analysis.accuracy import accuracy
from otoscope.analysis.intervals import Estimate
from otoscope.core.result import Result
from otoscope.scoring.metrics.rouge import rouge_l


@dataclass(frozen=True)
class Judged:
    asked: int
    accepted: tuple[str, ...]
    """The items that the judge took for right, and the rules did not."""
    undecided: int
    """Its call failed, or it said neither yes nor no."""
    accuracy: Estimate
    """With those items counted right."""


def judged(results: Sequence[Result]) -> Judged | None:
    asked = [each for each in results if each.attempt.judge_reply is not None or each.attempt.judge_error]
    estimate = accuracy(results, lambda result: result.correct or bool(result.attempt.judgement))
    if not (asked and estimate):
        return None
    accepted = tuple(each.item.id for each in asked if each.attempt.judgement and not each.correct)
    return Judged(len(asked), accepted, sum(each.attempt.judgement is None for each in asked), estimate)


def short_answer_given(result: Result) -> str | None:
    """What ROUGE-L and BERTScore are taken of; `None` where they do not apply."""
    return None if result.item.options or not result.outcome.scored else result.score.extracted or ""


def rouge_of(result: Result) -> float | None:
    given = short_answer_given(result)
    return None if given is None else max(rouge_l(given, answer) for answer in result.item.accepted)


def mean_rouge(results: Sequence[Result]) -> Estimate | None:
    return accuracy([result for result in results if not result.item.options], lambda result: rouge_of(result) or 0)


def mean_bertscore(results: Sequence[Result]) -> Estimate | None:
    return accuracy(
        [each for each in results if each.attempt.bertscore is not None], lambda each: each.attempt.bertscore or 0
    )
