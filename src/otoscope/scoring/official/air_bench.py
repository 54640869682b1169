"""AIR-Bench Foundation's official rule: a capital letter in one of two places, or the item does not count.

It follows score_foundation.py in OFA-Sys/AIR-Bench, on GitHub.
"""

from otoscope.core.item import Item
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Choice
from otoscope.scoring.official.mmsu import end_letter
from otoscope.scoring.rules import Rules, picked


class AirBench(Rules):
    name = "air-bench-foundation"
    version = "1"
    prompt = "option-letter"

    def leaves_out(self, item: Item) -> str | None:
        return None if isinstance(item.target, Choice) else "AIR-Bench's rules score only questions with options"

    def discards(self, attempt: Attempt) -> str | None:
        if attempt.reply and end_letter(attempt.reply.text) is None:
            return "AIR-Bench's rules leave out a reply without A, B, C or D as its first or second to last character"
        return None

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        if attempt.reply is None or (pick := end_letter(attempt.reply.text)) is None:
            return Score(Outcome.ERROR)
        key = item.published or item.choice
        # Of identical options only the first is right.
        return picked(item, pick, right=key.answer in key.options and key.options.index(key.answer) == pick)


RULES = AirBench()
