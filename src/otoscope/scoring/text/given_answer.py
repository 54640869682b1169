"""What a short answer comes to whatever its wording, read without knowing the right one."""

from collections.abc import Hashable
from functools import lru_cache

from otoscope.scoring.text.normalise import fold
from otoscope.scoring.text.passage import FUNCTION_WORDS, content_words, read_question
from otoscope.scoring.text.quantities import Quantity
from otoscope.scoring.text.stance import CLAUSE_BREAK
from otoscope.scoring.text.tokens import phrase
from otoscope.scoring.text.values import find_values
from otoscope.scoring.text.yes_no import polarity

_FILLERS = FUNCTION_WORDS - {"no", "not", "or", "不", "没", "否"}


@lru_cache(maxsize=4096)
def answer_given(answer: str, question: str) -> Hashable:
    """
    >>> answer_given("The pitch is two hundred.", "Which pitch?") == answer_given("200", "Which pitch?")
    True
    """
    text = fold(answer)
    if (agreed := polarity(CLAUSE_BREAK.split(text)[0])) is not None:
        return agreed
    values = find_values(text)
    for value in reversed(values):
        text = f"{text[: value.start]} {text[value.end :]}"
    tokens = phrase(text)
    content = [each for each in tokens if each.quantity or each.key not in _FILLERS]
    asked = read_question(question).content
    # Where the question offers the answer, as in "red or blue?", its words are all that there is.
    new = [
        each for each in content if each.quantity or each.key in FUNCTION_WORDS or not content_words(each.key) & asked
    ]
    kept = new if values else new or content or tokens
    words = [_amount(each.quantity) if each.quantity else each.key for each in kept]
    return (*((value.dates, value.address) for value in values), *words) or text


def _amount(quantity: Quantity) -> Hashable:
    return quantity.times if quantity.value is None else (quantity.value, quantity.unit)
