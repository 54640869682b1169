"""WorldSense's official rule, which is VLMEvalKit's: the reply's first capital A, B, C or D is the letter."""

import re

from otoscope.core.item import Item
from otoscope.core.result import Attempt
from otoscope.core.score import Outcome, Score
from otoscope.core.target import LETTERS, Choice
from otoscope.scoring.rules import Rules, keyed_options, picked


class WorldSense(Rules):
    name = "worldsense"
    version = "1"
    prompt = "option-letter"

    def leaves_out(self, item: Item) -> str | None:
        return None if isinstance(item.target, Choice) else "WorldSense's rules score only questions with options"

    def _judge(self, item: Item, attempt: Attempt) -> Score:
        if attempt.reply is None:
            return Score(Outcome.ERROR)
        # Of the prefixes that VLMEvalKit strips, only this one holds such a capital. Its list has "Best answer:"
        # too, but a missing comma keeps that from being stripped.
        if not (letter := re.search("[ABCD]", attempt.reply.text.replace("Answer:", ""))):
            return Score(Outcome.UNREADABLE, error_kind="format")
        pick = LETTERS.index(letter[0])
        return picked(item, pick, right=pick in keyed_options(item))


RULES = WorldSense()
