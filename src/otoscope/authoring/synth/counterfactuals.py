"""What the built-in templates ask: pairs of dialogues that differ in one fact, or in the tone of one line.

Both answers of a pair are drawn alike, so a guess that ignores the sound is as likely to fit one as the other.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations, permutations, product
from operator import add, mul, sub
from random import Random
from typing import Any, TypeVar

from otoscope.authoring.synth.phrasebook import Phrasebook
from otoscope.authoring.synth.script import ScriptLine, ScriptQuestion
from otoscope.core.target import Decoy
from otoscope.models.tts.base import Voice

_Step = TypeVar("_Step")
_DIGITS = (2, 3, 5, 6, 7, 8, 9)
"""No 4: in one of Piper's voices, "forty-five" sounds like "four to five"."""
_STEPS = ("first", "second", "third", "fourth")
_OPERATIONS = {"add": add, "multiply": mul, "subtract": sub}
_TELLING = re.compile(f"{{({'|'.join(('fact', 'key', 'start', *_STEPS))})}}")
"""The placeholders that make a line evidence."""


@dataclass(frozen=True)
class Side:
    """One of a pair's dialogues, between the voices A and B."""

    lines: tuple[ScriptLine, ...]
    question: ScriptQuestion


@dataclass(frozen=True)
class Source:
    """What the pairs of one variant are drawn from."""

    variant: str
    book: Phrasebook
    duos: Sequence[tuple[Voice, Voice]]
    chance: Random

    def duo(self) -> tuple[Voice, Voice]:
        return self.chance.choice(self.duos)

    def shuffled(self, *choices: Sequence[Any]) -> list[Any]:
        """Every way to take one of each."""
        ways = list(product(*choices))
        self.chance.shuffle(ways)
        return ways

    def side(self, turn: int, words: Mapping[str, str], answer: str, decoys: Sequence[Decoy]) -> Side:
        """The variant's forms take turns."""
        forms = self.book.forms[self.variant]
        form = forms[turn % len(forms)]
        lines = tuple(line._replace(text=_sentences(line.text, words)) for line in form)
        question = ScriptQuestion(
            question=words["question"],
            answer=answer,
            aliases=self.book.aliases.get(answer, ()),
            decoys=tuple(
                Decoy(text, decoy.kind)
                for decoy in decoys
                for text in (decoy.text, *self.book.aliases.get(decoy.text, ()))
            ),
            evidence=tuple(line.text for line, raw in zip(lines, form, strict=True) if _TELLING.search(raw.text)),
        )
        return Side(lines, question)


Pairs = Iterator[tuple[tuple[Voice, Voice], list[Side]]]


def numbers(source: Source, *, reverse_kind: str = "hallucination", other_kind: str | None = None) -> Pairs:
    """A number and its reverse, such as 37 and 73, which take about as long to say."""
    book, chance = source.book, source.chance
    subjects = [(scene, thing) for scene in book.scenes for thing in scene.things]
    for turn, ((scene, thing), digits) in enumerate(source.shuffled(subjects, list(combinations(_DIGITS, 2)))):
        duo = source.duo()
        other_thing = chance.choice([each for each in scene.things if each != thing])
        other = _number(chance.sample([digit for digit in _DIGITS if digit not in digits], 2))
        sides = []
        for key, reverse in permutations(chance.sample([_number(digits), _number(digits[::-1])], 2)):
            words = {
                "question": scene.question.format(thing=thing),
                "other_question": scene.question.format(thing=other_thing),
                "fact": scene.fact.format(thing=thing, number=book.spell(key)),
                "reverse_fact": scene.fact.format(thing=thing, number=book.spell(reverse)),
                "other_fact": scene.fact.format(thing=other_thing, number=book.spell(other)),
                "key": book.spell(key),
                "reverse": book.spell(reverse),
                "other": book.spell(other),
            }
            decoys = [Decoy(str(reverse), reverse_kind), *([Decoy(str(other), other_kind)] if other_kind else [])]
            sides.append(source.side(turn, words, str(key), decoys))
        yield duo, sides


def names(source: Source) -> Pairs:
    """Each of two names is right once, and taken back once."""
    book = source.book
    for turn, (duty, topic, couple) in enumerate(source.shuffled(book.duties, book.topics, book.names)):
        sides = []
        for key, reverse in permutations(source.chance.sample(couple, 2)):
            words = {
                "question": duty.question.format(topic=topic),
                "fact": duty.fact.format(topic=topic, name=key),
                "reverse_fact": duty.fact.format(topic=topic, name=reverse),
                "key": key,
                "reverse": reverse,
            }
            sides.append(source.side(turn, words, key, [Decoy(reverse, "superseded")]))
        yield source.duo(), sides


def routes(source: Source) -> Pairs:
    """Four stops, told out of order. The one that is asked for changes places with another."""
    book, stops = source.book, range(len(_STEPS))
    for turn, (route,) in enumerate(source.shuffled(list(permutations(book.places, len(stops))))):
        asked = (turn + 1) % len(stops)
        moved = source.chance.choice([at for at in stops if at != asked])
        right = source.chance.sample([route[asked], route[moved]], 2)
        never = source.chance.sample([place for place in route if place not in right], 2)
        # Options, since a free reply tends to name every stop. Each position is right once in two pairs.
        options = (*never, *right) if (turn + turn // len(stops)) % 2 else (*right, *never)
        sides = []
        for order in (route, _swapped(route, asked, moved)):
            words = dict(zip(_STEPS, order, strict=True), question=book.place_questions[asked])
            side = source.side(turn, words, order[asked], ())
            sides.append(replace(side, question=_with_options(side.question, options, "wrong_order")))
        yield source.duo(), sides


def calculations(source: Source) -> Pairs:
    """Three operations on a number. The multiplication changes places with the one before or after it."""
    book, chance = source.book, source.chance
    starts = [_number((tens, unit)) for tens in (2, 3) for unit in _DIGITS]
    for turn, (start, (more, less)) in enumerate(source.shuffled(starts, list(permutations(_DIGITS, 2)))):
        first, last = chance.sample([("add", more), ("subtract", less)], 2)
        steps = (first, ("multiply", chance.choice((2, 3))), last)
        sides = []
        for order, other in permutations(chance.sample([steps, _swapped(steps, 1, chance.choice((0, 2)))], 2)):
            said = [book.operations[name].format(number=book.spell(number)) for name, number in order]
            words = dict(zip(_STEPS, said, strict=False), start=book.spell(start), question=book.result_question)
            wrong = {_result(start, fewer): "missed_step" for fewer in combinations(order, 2)}
            wrong[_result(start, other)] = "wrong_order"
            # A right reply may show its working.
            working = {_result(start, order[:done]) for done in range(len(order) + 1)}
            decoys = [Decoy(str(number), kind) for number, kind in wrong.items() if number not in working]
            sides.append(source.side(turn, words, str(_result(start, order)), decoys))
        yield source.duo(), sides


def tones(source: Source) -> Pairs:
    """One remark in two tones, which are the question's two options."""
    tone, chance = source.book.tones[source.variant], source.chance
    for opening, (topic, remark) in product(tone.openings, source.shuffled(source.book.topics, tone.remarks)):
        said, options = _sentences(remark, {"topic": topic}), tuple(chance.sample(list(tone.instructions), 2))
        sides = []
        for answer in chance.sample(options, 2):
            question = ScriptQuestion(question=tone.question, answer=answer, evidence=(said,), text_sufficient=False)
            lines = ScriptLine("A", opening), ScriptLine("B", said, instructions=tone.instructions[answer])
            sides.append(Side(lines, _with_options(question, options, "wrong_tone")))
        yield source.duo(), sides


def _with_options(question: ScriptQuestion, options: tuple[str, ...], wrong_kind: str) -> ScriptQuestion:
    kinds = tuple("correct" if option == question.answer else wrong_kind for option in options)
    return question.model_copy(update={"options": options, "option_kinds": kinds})


def _number(digits: Sequence[int]) -> int:
    return 10 * digits[0] + digits[1]


def _swapped(steps: Sequence[_Step], one: int, other: int) -> tuple[_Step, ...]:
    return tuple(steps[{one: other, other: one}.get(at, at)] for at in range(len(steps)))


def _result(start: int, steps: Sequence[tuple[str, int]]) -> int:
    return reduce(lambda value, step: _OPERATIONS[step[0]](value, step[1]), steps, start)


def _sentences(text: str, words: Mapping[str, str]) -> str:
    return re.sub(r"(^|[.?!] )[a-z]", lambda start: start[0].upper(), text.format_map(words))
