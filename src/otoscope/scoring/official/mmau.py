"""MMAU's official rule: the reply's set of words against the answer's and the other options'.

It follows Sakshi113/MMAU, on GitHub.
"""

import re
from collections.abc import Mapping, Sequence

from otoscope.core.item import Item
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.target import LETTERS, Choice
from otoscope.scoring.rules import Rules, picked


class WordSets(Rules):
    version = "1"
    prompt = "option-text"
    verbatim = True

    def __init__(self, name: str) -> None:
        self.name = name

    def leaves_out(self, item: Item) -> str | None:
        return (
            None
            if isinstance(item.target, Choice)
            else f"{self.name.upper()}'s rules score only questions with options"
        )

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        if attempt.reply is None:
            return Score(Outcome.ERROR)
        key = item.published or item.choice
        said, options = _words(attempt.reply.text), [_words(option) for option in key.options]
        if _names(said, _words(key.answer), options):
            right = item.choice.right_options
            return Score(Outcome.CORRECT, LETTERS[min(right)] if right else None, exact=True)
        # The authors know only right and wrong. Their test, put to each option, tells a wrong pick from no pick.
        pick = next((at for at, option in enumerate(options) if option and _names(said, option, options)), None)
        return Score(Outcome.UNREADABLE, error_kind="format") if pick is None else picked(item, pick, right=False)


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.lower()))


def _names(said: frozenset[str], answer: frozenset[str], options: Sequence[frozenset[str]]) -> bool:
    """Of all the words in the options and the answer, exactly the answer's were said."""
    return bool(said) and said & answer.union(*options) == answer


class _Mmau(WordSets):
    def submission(self, predictions: Mapping[str, str]) -> object:
        return [{"id": key, "model_prediction": text} for key, text in predictions.items()]


RULES = _Mmau("mmau")
