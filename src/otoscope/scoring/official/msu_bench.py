"""MSU-Bench's official rules, faults included, so that figures compare with the published ones.

They follow ASLP-lab/MSU-Bench, on GitHub.
"""

import re

from otoscope.core.item import Item
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.target import LETTERS, Choice
from otoscope.scoring.rules import Rules, keyed_options

_LEFT_OUT = ("reverse_count", "reverse_retrieval", "reverse_retrival")
_KINDS = ("wrong_speaker", "hallucination")
_BESIDE_NO_LATIN = re.compile("(?<![A-Z])[A-D](?![A-Z])")


class MsuBench(Rules):
    name = "msu-bench"
    version = "1"
    prompt = "msu-bench"

    def leaves_out(self, item: Item) -> str | None:
        if (kind := item.tags.get("question_type", "").strip().lower()) in _LEFT_OUT:
            return f"MSU-Bench's rules leave out the question type {kind}"
        return None if isinstance(item.target, Choice) else "MSU-Bench's rules score only questions with options"

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        letter = _letter(attempt.reply.text, LETTERS[: len(item.options)]) if attempt.reply else None
        if letter is None:
            return Score(Outcome.UNREADABLE, error_kind="format")
        option = LETTERS.index(letter)
        if option in keyed_options(item):
            return Score(Outcome.CORRECT, letter, exact=True)
        kind = item.choice.option_kinds[option] if item.choice.option_kinds else None
        return Score(Outcome.WRONG, letter, kind if kind in _KINDS else "unknown")


def _letter(reply: str, letters: str) -> str | None:
    """The alphabet's order decides, not the reply's, so the article "a" beats a stated answer."""
    text = reply.upper()
    words = set(re.findall(r"\w+", text))
    letter = next((letter for letter in letters if letter in words), None)
    if letter is None and (match := _BESIDE_NO_LATIN.search(text)):
        letter = match[0]
    return letter if letter and letter in letters[:4] else None


RULES = MsuBench()
