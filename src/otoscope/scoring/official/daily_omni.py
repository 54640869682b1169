"""Daily-Omni's official rule: the reply's first character, in either case, is the letter.

It follows the scripts for hosted models and for Qwen2.5-Omni in Lliar-liar/Daily-Omni, on GitHub.
"""

from otoscope.core.item import Item
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.target import LETTERS, Choice
from otoscope.scoring.rules import Rules, keyed_options, picked


class DailyOmni(Rules):
    name = "daily-omni"
    version = "1"
    prompt = "option-letter"

    def leaves_out(self, item: Item) -> str | None:
        return None if isinstance(item.target, Choice) else "Daily-Omni's rules score only questions with options"

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        if attempt.reply is None:
            return Score(Outcome.ERROR)
        letter = attempt.reply.text.strip().upper()[:1]
        if not letter or letter not in LETTERS[: len(item.options)]:
            return Score(Outcome.UNREADABLE, error_kind="format")
        pick = LETTERS.index(letter)
        return picked(item, pick, right=pick in keyed_options(item))


RULES = DailyOmni()
