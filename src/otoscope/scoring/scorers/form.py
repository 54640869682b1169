"""Forms: a reply is right if every field is."""

import json
import re

from otoscope.core.item import Item
from otoscope.core.language import Bilingual
from otoscope.core.request import Reply
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Form
from otoscope.scoring.scorers.base import Scorer
from otoscope.scoring.scorers.reading import UNREADABLE


class FormScorer(Scorer[Form]):
    kind = Form
    instruction = Bilingual(en="Reply with one JSON object.", zh="请用一个 JSON 对象回答。")
    placeholder = Bilingual(en="the form, as a JSON object", zh="表单（JSON 对象）")

    def score(self, item: Item, target: Form, reply: Reply) -> Score:
        found = re.search(r"\{.*\}", reply.text, re.S)
        try:
            given = json.loads(found[0] if found else "")
        except ValueError:
            return UNREADABLE
        fields = {
            name: given.get(name) in (value if isinstance(value, list) else [value])
            for name, value in json.loads(target.answer).items()
        }
        return Score(Outcome.CORRECT if all(fields.values()) else Outcome.WRONG, json.dumps(given), fields=fields)

    def unsettled(self, score: Score) -> bool:
        return False


SCORER = FormScorer()
