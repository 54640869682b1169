"""ROUGE-L. It is auxiliary only: "not 3000" overlaps well with "3000", and "three thousand" not at all."""

import regex
from rapidfuzz.distance import LCSseq

from otoscope.core.result import Result
from otoscope.scoring.metrics.base import SHORT_ANSWER_TABLE, Metric, short_answer_given
from otoscope.scoring.text.normalise import fold_script

_UNIT = regex.compile(r"\p{Han}|[[\p{L}\p{M}\p{N}]--\p{Han}]+", regex.V1)


def rouge_l(reply: str, answer: str) -> float:
    """The F1 of the longest common subsequence of words, or of characters in Chinese.

    >>> rouge_l("The blue folder", "blue folder")
    0.8
    """
    first, second = (_UNIT.findall(fold_script(text).casefold()) for text in (reply, answer))
    return 2 * LCSseq.similarity(first, second) / (len(first) + len(second)) if first and second else 0.0


def _measure(result: Result) -> float | None:
    given = short_answer_given(result)
    return None if given is None else max(rouge_l(given, answer) for answer in result.item.target.accepted)


ROUGE_L = Metric(
    "rouge_l", "ROUGE-L", _measure, SHORT_ANSWER_TABLE, "For short answers: the overlap of words with the answer."
)
