"""A reply that does not name the answer: whether it is surely another, and if not, how near it comes."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto

from otoscope.scoring.text.answer_key import Wording
from otoscope.scoring.text.lexicon import chinese_words, is_word, lemma
from otoscope.scoring.text.names import has_near_miss, is_proper, reads_as_a_name
from otoscope.scoring.text.normalise import HAN_CHARACTER, cue
from otoscope.scoring.text.passage import FUNCTION_WORDS, NEGATOR_CUE, Passage
from otoscope.scoring.text.stance import Mention, Stance, judge
from otoscope.scoring.text.tokens import Token
from otoscope.scoring.text.values import CALENDARS

_MOST_OF_THE_WORDS = 0.6
_FRAME = 6
"""The words that a plain sentence sets around its answer."""
_CODE = cue(r"\b(?:[a-z]+-?[0-9][a-z0-9-]*|(?-i:[0-9]+[A-Z]|(?:[A-Z] )+[A-Z0-9](?: [A-Z0-9])*)\b)")
_WHOLE_NAME = cue(r"\b(?:full|first|given) name|全名")


class Likeness(Enum):
    OTHER = auto()
    """It gives another name, number, date or code. No reading of it can be right."""
    FAR = auto()
    """It shares little with the answer, but may say it in other words."""
    BROADER = auto()
    """It has the answer's noun without what qualifies it: a guitar, for an acoustic guitar."""
    NEAR = auto()
    """It has most of the answer's words."""


def likeness(accepted: Sequence[Wording], passage: Passage, *, spoken: bool) -> tuple[Likeness, Wording]:
    """With the wording that the reply comes nearest.

    `spoken` says that the answer is words of a recording, so that another name for the same thing will not do.
    """
    each = [(_likeness(wording, passage, spoken), wording) for wording in accepted if wording.tokens]
    best = max(each, key=lambda pair: pair[0].value, default=(Likeness.OTHER, accepted[0]))
    # An alias that the reply is merely far from does not excuse a wrong number.
    return each[0] if best[0] is Likeness.FAR else best


def _likeness(wording: Wording, passage: Passage, spoken: bool) -> Likeness:
    if wording.values and (found := _by_values(wording, passage)):
        return found
    content = [token for token in wording.tokens if token.key not in FUNCTION_WORDS or _is_a_letter(token)]
    wanted = [token for token in content if not passage.question.has(token)]
    matched = {token: said for token in wanted if (said := [t for t in passage.tokens if _same_word(token, t)])}
    missing = [token for token in wanted if token not in matched]
    if any(token.quantity for token in missing):
        return Likeness.OTHER if _has_another_number(wording, passage) else Likeness.FAR
    if any(map(_is_a_letter, missing)) and len(wording.tokens) <= 2:
        return Likeness.OTHER
    if (_CODE.fullmatch(wording.text) and _CODE.search(passage.text)) or _swaps_a_detail(wording, passage):
        return Likeness.OTHER
    if _abbreviates(wording, passage):
        return Likeness.NEAR
    proper = is_proper(wording.tokens, passage.question)
    if _is_misheard(wording, passage, anywhere=proper or passage.is_brief or spoken):
        return Likeness.OTHER
    if proper:
        return _by_name(wording, passage, matched, spoken)
    if (listed := wording.as_list) and missing and all(isinstance(p, tuple) and len(p) == 1 for p in listed.parts):
        return Likeness.FAR
    if HAN_CHARACTER.search(wording.text):
        near = _has_most_chinese_words(wording, passage)
    else:
        # A lone word that matched only by its lemma may well be another: to check is not checking.
        enough = len(wording.tokens) > 1 and len(matched) >= max(1, _MOST_OF_THE_WORDS * len(wanted))
        near = enough and all(is_word(token.key) for token in missing)
    broader = 1 < len(wording.tokens) <= 4 and wording.tokens[-1] in matched and wording.text.isascii() and not spoken
    if (near or broader) and _asserts(wording, passage, matched):
        return Likeness.NEAR if near else Likeness.BROADER
    return Likeness.FAR


def _is_misheard(wording: Wording, passage: Passage, *, anywhere: bool) -> bool:
    """Far into a long reply, a word like the answer's may be about anything, but not in a short first sentence."""
    if anywhere:
        return has_near_miss(wording.tokens, passage)
    opening = passage.opening
    return len(opening.tokens) <= len(wording.tokens) + _FRAME and has_near_miss(wording.tokens, opening)


def _swaps_a_detail(wording: Wording, passage: Passage) -> bool:
    """Whether it has another code, day or month in place of one within the answer: gate D12, for gate B12."""

    def swaps(pattern: re.Pattern[str], key: Callable[[str], str]) -> bool:
        wanted, said, asked = (
            {key(match[0].lower()) for match in pattern.finditer(text)}
            for text in (wording.text, passage.text, passage.question.text)
        )
        return any(len(a) == len(b) for a in wanted - said for b in said - wanted - asked)

    def day_or_month(name: str) -> str:
        return name[:3] if name.isascii() else name[-1].replace("天", "日")

    return swaps(_CODE, lambda code: re.sub("[ -]", "", code)) or any(swaps(each, day_or_month) for each in CALENDARS)


def _is_a_letter(token: Token) -> bool:
    """That of "Plan A" or "A minor"."""
    return len(token.key) == 1 and token.key.isascii() and token.capitalised


def _has_most_chinese_words(wording: Wording, passage: Passage) -> bool:
    content = {word for word, tag in chinese_words(wording.text) if word not in FUNCTION_WORDS and tag != "x"}
    wanted = {word for word in content if word not in passage.question.text}
    said = {word for word, _ in chinese_words(passage.text)}
    return len(content) > 1 and len(wanted & said) >= max(1, _MOST_OF_THE_WORDS * len(wanted))


def _same_word(wanted: Token, said: Token) -> bool:
    if wanted.equals(said):
        return not (wanted.quantity and said.quantity) or said.quantity.ordinal or not wanted.quantity.ordinal
    return not (wanted.literal or wanted.quantity or said.quantity) and lemma(wanted.key) == lemma(said.key)


def _asserts(wording: Wording, passage: Passage, matched: dict[Token, list[Token]]) -> bool:
    if NEGATOR_CUE.search(wording.text):
        return bool(NEGATOR_CUE.search(passage.text))
    places = sorted({(said[-1].start, said[-1].reach) for said in matched.values()})
    stances = judge(passage, [Mention(0, start, end) for start, end in places])
    return all(mention.stance not in (Stance.DENIED, Stance.REPLACED) for mention in stances)


def _by_values(wording: Wording, passage: Passage) -> Likeness | None:
    """`None` where every date and address is there."""
    missing = [value for value in wording.values if not any(said.implies(value) for said in passage.values)]
    if not missing:
        return None
    if missing[0].address:
        return Likeness.OTHER
    if dates := [said for said in passage.values if said.dates and missing[0].implies(said)]:
        # June 10 and June 1940 are both true of 10 June 1940, but only the first gives the day.
        return Likeness.NEAR if any(date.day for said in dates for date in said.dates) else Likeness.FAR
    if any(said.dates for said in passage.values):
        return Likeness.OTHER
    return Likeness.OTHER if _has_another_number(wording, passage) else Likeness.FAR


def _has_another_number(wording: Wording, passage: Passage) -> bool:
    said = [token for token in passage.tokens if token.quantity and not passage.question.has(token)]
    if any(not any(token.equals(wanted) for wanted in wording.tokens) for token in said if token.key != "one"):
        return True
    # "A pair" and "a week" are numbers too, but there are no such words for 4512.
    number = wording.tokens[0].quantity if len(wording.tokens) == 1 else None
    return bool(number and not number.unit and not number.times)


def _by_name(wording: Wording, passage: Passage, matched: dict[Token, list[Token]], spoken: bool) -> Likeness:
    question, name = passage.question, wording.tokens
    if HAN_CHARACTER.search(wording.text):
        shortened = len(name) > 3 and not question.asks_who and len(matched) > 1
        return Likeness.FAR if shortened else Likeness.OTHER
    if matched:
        surname = name[-1] in matched and len(name[-1].key) > 1 and not _WHOLE_NAME.search(question.text)
        near = surname or len(matched) >= _MOST_OF_THE_WORDS * len(name)
        if near and _asserts(wording, passage, matched):
            return Likeness.NEAR
        return Likeness.OTHER if question.asks_for_a_name else Likeness.FAR
    said = [token for token in passage.tokens if token.key not in FUNCTION_WORDS and not question.has(token)]
    one_for_one = len(name) == len(said) == 1 and reads_as_a_name(said[0], passage.text)
    return Likeness.OTHER if spoken or question.asks_for_a_name or one_for_one else Likeness.FAR


def _abbreviates(wording: Wording, passage: Passage) -> bool:
    """UK for United Kingdom, or the other way round."""

    def initials(tokens: Sequence[Token]) -> str:
        return "".join(
            token.key[:1] if token.capitalised else " " for token in tokens if token.key not in ("of", "the")
        )

    if wording.text.isupper():
        return len(wording.tokens) == 1 and wording.tokens[0].key in initials(passage.tokens).split()
    written = (token for token in passage.tokens if passage.text[token.start : token.end].isupper())
    return len(wording.tokens) > 1 and any(token.key == initials(wording.tokens) for token in written)
