"""Forms: a reply is right if every field is."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal

from otoscope.core.calls import as_json
from otoscope.core.item import Item
from otoscope.core.language import Bilingual
from otoscope.core.request import Finish, Reply
from otoscope.core.score import Outcome, Score
from otoscope.core.target import Form
from otoscope.scoring.scorers.base import Scorer
from otoscope.scoring.scorers.reading import UNREADABLE
from otoscope.scoring.structured.literals import literal
from otoscope.scoring.structured.matching import ErrorKind, Matcher
from otoscope.scoring.structured.read_form import form_in_json, form_in_lines
from otoscope.scoring.structured.schema import read_schema
from otoscope.scoring.structured.values import value_key
from otoscope.scoring.text.non_answers import declines
from otoscope.scoring.text.normalise import fold
from otoscope.scoring.text.thinking import without_thinking
from otoscope.storage.files import from_json

_SCHEMA = Bilingual(en=" It must fit this JSON Schema: {}", zh="它必须符合这个 JSON Schema：{}")


class FormScorer(Scorer[Form]):
    kind = Form
    instruction = Bilingual(
        en="Reply with one JSON object that has these keys: {}. Write null for a value that is not said.",
        zh="请用一个 JSON 对象回答，键为：{}。没有说到的值写 null。",
    )
    placeholder = Bilingual(en="the form, as a JSON object", zh="表单（JSON 对象）")

    def instruct(self, target: Form, language: Literal["en", "zh"]) -> str:
        """It names the fields, and shows nothing of their values."""
        fields = from_json(target.answer)
        names = ", ".join(map(as_json, fields)) if target.schema else _names(fields)
        schema = _SCHEMA[language].format(target.schema) if target.schema else ""
        return self.instruction[language].format(names) + schema

    def score(self, item: Item, target: Form, reply: Reply) -> Score:
        expected, cut_off = from_json(target.answer), reply.finish is Finish.LENGTH
        # A server that lacks structured output is made to call a function instead.
        text = "\n".join(call.arguments for call in reply.tool_calls) or without_thinking(reply.text, may_quote=True)
        given = form_in_json(text, expected)
        if cut_off and (given is None or len(given) < len(expected)):
            return Score(Outcome.TRUNCATED)
        if given is None and (given := form_in_lines(text, expected)) is None:
            return Score(Outcome.REFUSED) if declines(fold(text[:2000])) else UNREADABLE
        errors = Matcher().errors(expected, given, read_schema(target.schema))
        wrong = tuple(error for own in errors.values() for error in own)
        return Score(
            Outcome.WRONG if wrong else Outcome.CORRECT,
            as_json(given),
            ErrorKind.first_of([error.kind for error in wrong]),
            exact=not wrong,
            fields={name: not own for name, own in errors.items()},
            wrong_fields=wrong,
        )

    def field_names(self, target: Form) -> Iterable[str]:
        return list(from_json(target.answer))

    def vote(self, item: Item, answer: str) -> Hashable:
        try:
            return value_key(literal(answer))
        except ValueError:
            return answer

    def unsettled(self, score: Score) -> bool:
        return False


def _names(fields: dict[str, Any]) -> str:
    def inner(value: Any) -> str:
        first = value[0] if isinstance(value, list) and value else value
        return f" {{{_names(first)}}}" if isinstance(first, dict) else ""

    return ", ".join(as_json(name) + inner(value) for name, value in fields.items())


SCORER = FormScorer()
