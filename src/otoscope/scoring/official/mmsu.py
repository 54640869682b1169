"""MMSU's official rule: a capital letter in one of two places, or the item does not count.

It follows dingdongwang/MMSU_Bench, on GitHub.
"""

from otoscope.core.item import Item
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.target import LETTERS, Choice
from otoscope.scoring.rules import Rules, picked

_NO_REPLY = ("", "None")


class Mmsu(Rules):
    name = "mmsu"
    version = "1"
    prompt = "option-letter"

    def leaves_out(self, item: Item) -> str | None:
        return None if isinstance(item.target, Choice) else "MMSU's rules score only questions with options"

    def discards(self, attempt: Attempt) -> str | None:
        if attempt.reply and _joined(text := attempt.reply.text) not in _NO_REPLY and end_letter(text) is None:
            return "MMSU's rules leave out a reply without A, B, C or D as its first or second to last character"
        return None

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        if attempt.reply is None:
            return Score(Outcome.ERROR)
        # For an empty reply the authors' script reuses the letter of the row before, which is no answer to this one.
        if (pick := end_letter(attempt.reply.text)) is None:
            return Score(Outcome.UNREADABLE, error_kind="format")
        key = item.published or item.choice
        return picked(item, pick, right=key.options[pick : pick + 1] == (key.answer,))


def _joined(reply: str) -> str:
    return reply.strip().replace("\n", "")


def end_letter(reply: str) -> int | None:
    """The position of the option that its first character names, or else its second to last."""
    text = _joined(reply)
    return next((LETTERS.index(char) for char in text[:1] + text[-2:-1] if char in "ABCD"), None)


RULES = Mmsu()
