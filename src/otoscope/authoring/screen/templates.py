"""Items as a guesser reads them: a frame that many share, such as `Who says "…"?`, and what is quoted in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.authoring.screen.wording import tokens
from otoscope.core.item import Item
from otoscope.core.language import QUOTED, quotations_in
from otoscope.core.target import Choice, TextTarget

_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
_SHORTEST_QUOTATION, _OPENING = 3, 2
_MOST_ANSWERS = 4
"""A short answer that is always one of so few is as good as a choice among them."""
_OFTEN = 20
"""An option that is offered so often and is never right, as "It cannot be determined" is, fools nobody."""


@dataclass(frozen=True)
class Text:
    frame: str
    """Without its quotations and numbers."""
    quotations: tuple[str, ...]
    size: int
    """Of its first number: in a question, its order of magnitude; in an option, its rank among the options'."""


@dataclass(frozen=True, eq=False)
class Case:
    item: Item
    question: Text
    options: tuple[Text, ...]
    right: int

    @property
    def template(self) -> str:
        return f"{self.question.frame} [{' | '.join(sorted({option.frame for option in self.options}))}]"


def cases_of(items: Sequence[Item]) -> list[Case]:
    """For the items that have one right answer among a few."""
    items = [item for item in items if isinstance(item.target, TextTarget)]
    frames = Counter(frame for frame, _ in {(_frame(t), i.cluster) for i in items for t in (i.question, *i.options)})
    common = len({item.cluster for item in items}) / 2

    def read(text: str, size: int, opening: int) -> Text:
        quotations = tuple(quotations_in(text))
        if quotations or frames[_frame(text)] > common or len(tokens(text)) < _SHORTEST_QUOTATION:
            return Text(_frame(text), quotations, size)
        # Words that few items share are a quotation in all but the marks.
        return Text(" ".join([*tokens(text)[:opening], "…"]), (text,), 0)

    questions = {item.id: read(item.question, int(_number(item.question)).bit_length(), _OPENING) for item in items}
    answers: dict[str, set[str]] = defaultdict(set)
    for item in (item for item in items if not item.options):
        answers[questions[item.id].frame].add(item.answer.casefold())
    offered = Counter(option for item in items for option in item.options)
    idle = {option for option, times in offered.items() if times >= _OFTEN} - {item.answer for item in items}
    cases = []
    for item in items:
        if isinstance(item.target, Choice):
            unknown = {o for o, kind in zip(item.options, item.target.option_kinds, strict=False) if kind == "unknown"}
            options = [o for o in dict.fromkeys(item.options) if o == item.answer or not (o in idle or o in unknown)]
            right = [at for at, option in enumerate(options) if option in item.target.accepted]
        else:
            options = sorted(each) if len(each := answers[questions[item.id].frame]) <= _MOST_ANSWERS else []
            right = [at for at, option in enumerate(options) if option == item.answer.casefold()]
        if len(options) > 1 and len(right) == 1:
            numbers = sorted(set(map(_number, options)))
            texts = tuple(read(option, numbers.index(_number(option)), 0) for option in options)
            cases.append(Case(item, questions[item.id], texts, right[0]))
    return cases


def _frame(text: str) -> str:
    return text if _NUMBER.fullmatch(text) else _NUMBER.sub("N", QUOTED.sub('"…"', text))


def _number(text: str) -> float:
    """The first outside the quotations. A clock's time is read as seconds."""
    found = re.search(r"(?:(\d{1,9}):)?(\d{1,9}(?:\.\d+)?)", QUOTED.sub("", text))
    return 60 * float(found[1] or 0) + float(found[2]) if found else 0
