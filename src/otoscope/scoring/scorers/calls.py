"""Tool calls: a reply is right if it makes the expected calls, in any order, and no others."""

import json

from otoscope.core.calls import describe_calls
from otoscope.core.item import Item
from otoscope.core.language import Bilingual
from otoscope.core.request import Reply
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Calls
from otoscope.scoring.scorers.base import Scorer
from otoscope.scoring.scorers.reading import UNREADABLE


class CallsScorer(Scorer[Calls]):
    kind = Calls
    instruction = Bilingual(en="", zh="")
    placeholder = Bilingual(en="the calls", zh="调用")

    def score(self, item: Item, target: Calls, reply: Reply) -> Score:
        try:
            made = [(call.name, dict(json.loads(call.arguments))) for call in reply.tool_calls]
        except (ValueError, TypeError):
            return UNREADABLE
        expected = [(call.name, json.loads(call.arguments)) for call in target.calls]
        right = len(made) == len(expected) and all(made.count(call) == expected.count(call) for call in made)
        return Score(Outcome.CORRECT if right else Outcome.WRONG, describe_calls(made))

    def unsettled(self, score: Score) -> bool:
        return False


SCORER = CallsScorer()
