"""Tool calls: a reply is right if it makes the expected calls, in any order, and no others."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from otoscope.core.calls import describe_calls
from otoscope.core.item import Item
from otoscope.core.language import Bilingual
from otoscope.core.request import Finish, Reply
from otoscope.core.score import Outcome, Score, WrongField
from otoscope.core.target import Calls
from otoscope.scoring.scorers.base import Scorer
from otoscope.scoring.scorers.reading import UNREADABLE
from otoscope.scoring.structured.matching import ErrorKind, Matcher, best_pairs
from otoscope.scoring.structured.read_calls import Call, read_calls, spoken_text
from otoscope.scoring.structured.schema import Schema, read_schema
from otoscope.scoring.structured.values import value_key
from otoscope.scoring.text.non_answers import declines
from otoscope.scoring.text.normalise import fold
from otoscope.storage.files import from_json

_OF_THE_SOUND = re.compile(r"(?i)\b(?:audio|recordings?|sound|hear|listen)\b|音频|录音")


class CallsScorer(Scorer[Calls]):
    kind = Calls
    instruction = Bilingual(en="", zh="")
    placeholder = Bilingual(en="the calls", zh="调用")

    def score(self, item: Item, target: Calls, reply: Reply) -> Score:
        cut_off = reply.finish is Finish.LENGTH
        try:
            made = read_calls(reply, item.tools)
        except ValueError:
            return Score(Outcome.TRUNCATED) if cut_off else UNREADABLE
        if cut_off and len(made) < max(1, len(target.calls)):
            return Score(Outcome.TRUNCATED)
        if not made:
            text = fold(spoken_text(reply)[:2000])
            if not text and not reply.audio:
                return UNREADABLE
            # Where no call is right, "I cannot do that without the amount" is the right reply.
            if declines(text) and (target.calls or _OF_THE_SOUND.search(text)):
                return Score(Outcome.REFUSED)
        return _compared(item, [Call(call.name, from_json(call.arguments)) for call in target.calls], made)

    def field_names(self, target: Calls) -> Iterable[str]:
        return [name for call in target.calls for name in from_json(call.arguments)]

    def vote(self, item: Item, answer: str) -> Hashable:
        def key(call: Call) -> Hashable:
            schema, given = _schema(item, call.name), call.arguments.items()
            return call.name, value_key(
                {name: each for name, each in given if each not in schema.of(name).said("default")}
            )

        try:
            return frozenset(Counter(map(key, read_calls(Reply(answer), item.tools))).items()) or answer
        except ValueError:
            return answer

    def unsettled(self, score: Score) -> bool:
        return False


def _schema(item: Item, name: str) -> Schema:
    return read_schema(next((tool.parameters for tool in item.tools if tool.name == name), None))


def _compared(item: Item, expected: Sequence[Call], made: Sequence[Call]) -> Score:
    fields: dict[str, bool] = {}
    wrong: list[WrongField] = []
    unmade = False
    for name in dict.fromkeys(call.name for call in expected):
        wanted, given = ([call.arguments for call in calls if call.name == name] for calls in (expected, made))
        matcher, schema = Matcher(name), _schema(item, name)
        errors = [[matcher.errors(one, other, schema) for other in given] for one in wanted]
        pairs = dict(best_pairs([[sum(map(bool, each.values())) for each in row] for row in errors]))
        for at, arguments in enumerate(wanted):
            found = errors[at][pairs[at]] if at in pairs else matcher.errors(arguments, {}, schema)
            wrong += [error for own in found.values() for error in own]
            fields |= {key: fields.get(key, True) and at in pairs and not found[key] for key in arguments}
            unmade |= at not in pairs
    extra = Counter(call.name for call in made) - Counter(call.name for call in expected)
    kinds = [error.kind for error in wrong] + [ErrorKind.MISSING] * unmade
    if extra:
        kinds.append(ErrorKind.WRONG_TOOL if unmade else ErrorKind.EXTRA_CALL if expected else ErrorKind.TOO_EARLY)
    return Score(
        Outcome.WRONG if kinds else Outcome.CORRECT,
        describe_calls(made),
        ErrorKind.first_of(kinds),
        exact=not kinds,
        fields=fields,
        wrong_fields=tuple(wrong),
    )


SCORER = CallsScorer()
