"""The ways of saying an item's answer that the rules accept as they stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from otoscope.scoring.text.lexicon import is_name
from otoscope.scoring.text.names import shorter_names
from otoscope.scoring.text.normalise import cue, fold
from otoscope.scoring.text.passage import Question
from otoscope.scoring.text.quantities import unit_asked_for
from otoscope.scoring.text.tokens import Phrase, phrase
from otoscope.scoring.text.values import Value, find_values

Part = Phrase | Value

_ASIDE = re.compile(r" ?\(([^()]*)\)")
_ABBREVIATION = re.compile(r"(?:[A-Z]\.?){2,6}")
# "To", "from", "before" and "under" stay, as each has an opposite.
_PREPOSITION = cue(r"^(?:in|on|at|during|by|about|around|approximately|because(?: of)?) (?=\S)|^在(?=..)")
_AND = cue(r" ?(?:[,;] (?:and )?|、| and | & |(?<=..)(?:和|与|以?及)(?=..)) ?")
_RANGE = cue(r"(?:from |between )?([$€£¥]?[0-9][0-9.,:]*(?: ?[a-z]{1,2})?)(?: ?[-~到至] ?| to )([$€£¥]?[0-9].*)")
_BESIDE_A_VALUE = cue(r"^[ ,]*(?:(?:at|on|in) )?|(?:\b(?:at|on|in|the))?[ ,.]*$")
_ASKS_FOR_AN_ORDER = cue(
    r"\b(?:(?:what|which|in) order\b|order of|sequence|respectively|rank|score)|顺序|依次|先后|分别|比分"
)
_SHORT_WEEKDAYS = ("mon", "tue", "tues", "thu", "thur", "thurs", "fri")
"""Not sat, sun and wed, which are words."""
_WEEKDAY = re.compile(r"(?:星期|礼拜|周)([一二三四五六日天])")


@dataclass(frozen=True, slots=True)
class Form:
    """Parts that a reply must give side by side."""

    parts: tuple[Part, ...]
    ordered: bool = False


@dataclass(frozen=True, slots=True)
class Wording:
    """The answer or one alias."""

    text: str
    """Folded, and without what stands in brackets."""
    tokens: Phrase
    values: tuple[Value, ...]
    forms: tuple[Form, ...]

    @property
    def as_list(self) -> Form | None:
        return next((form for form in self.forms if len(form.parts) > 1 and not self.values), None)


@lru_cache(maxsize=512)
def read_wording(answer: str, question: Question) -> Wording:
    whole = fold(answer)
    text = _ASIDE.sub("", whole).strip() or whole
    abbreviations = filter(_ABBREVIATION.fullmatch, _ASIDE.findall(whole))
    texts = dict.fromkeys([whole, text, _PREPOSITION.sub("", text), *abbreviations, *_weekdays(text, question)])
    forms = dict.fromkeys(form for each in texts for form in _forms(each, question))
    return Wording(text, _phrase(text, question), tuple(find_values(text)), tuple(forms))


def _forms(text: str, question: Question) -> Iterator[Form]:
    if values := find_values(text):
        edges = [0, *(at for value in values for at in (value.start, value.end)), len(text)]
        between = (_BESIDE_A_VALUE.sub("", text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))
        phrases = (_phrase(words, question) for words in between if words not in ("and", "to"))
        yield Form((*values, *filter(None, phrases)), ordered=False)
        return
    whole = _phrase(text, question)
    yield Form((whole,))
    yield from (Form((name,)) for name in shorter_names(whole, question))
    if len(whole) in (2, 3) and (ends := _RANGE.fullmatch(text)):
        yield Form(tuple(_phrase(end, question) for end in ends.groups()), ordered=True)
    elif 1 < len(entries := [entry for words in _AND.split(text) if (entry := _phrase(words, question))]) <= 12:
        # Digits in a row are a code, and not a list.
        dictated = all(len(entry) == 1 and entry[0].quantity and len(entry[0].key) == 1 for entry in entries)
        yield Form(tuple(entries), ordered=dictated or bool(_ASKS_FOR_AN_ORDER.search(question.text)))


def _phrase(text: str, question: Question) -> Phrase:
    """With what the question says of it: that it is a name, or in which unit it is counted."""
    tokens = phrase(text)
    if len(tokens) == 1 and (number := tokens[0].quantity) and number.value is not None and not number.unit:
        return (replace(tokens[0], quantity=replace(number, unit=unit_asked_for(question.text))),)
    if question.asks_for_a_name or question.asks_who:
        return tuple(
            replace(token, literal=token.capitalised or (question.asks_for_a_name and is_name(token.key)))
            for token in tokens
        )
    return tokens


def _weekdays(text: str, question: Question) -> Iterator[str]:
    """星期三, 周三 and 礼拜三 are one day, and so is 三 where the question is 星期几."""
    if text.lower().endswith("day"):
        yield from (text[:length] for length in (3, 4, 5) if text[:length].lower() in _SHORT_WEEKDAYS)
    asked = re.search("(?:星期|礼拜|周)几", question.text)
    if _WEEKDAY.search(text := f"周{text}" if asked and len(text) == 1 else text):
        yield from (_WEEKDAY.sub(rf"{week}\1", text) for week in ("星期", "礼拜", "周"))
