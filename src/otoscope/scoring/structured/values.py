"""Whether two single values are the same, by the rules of short answers. A value is compared whole."""

import datetime
import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate

from otoscope.core.calls import as_json
from otoscope.core.target import Target
from otoscope.scoring.text.given_answer import answer_given
from otoscope.scoring.text.lexicon import is_name
from otoscope.scoring.text.names import shorter_names
from otoscope.scoring.text.non_answers import is_unknown_option
from otoscope.scoring.text.normalise import cue, fold
from otoscope.scoring.text.passage import read_question
from otoscope.scoring.text.short_answer import places_of_answer
from otoscope.scoring.text.tokens import Phrase, Token, tokenise
from otoscope.scoring.text.values import Value, find_values
from otoscope.scoring.text.yes_no import polarity

_NOT_SAID = cue(
    r"[\s\"'(<\[.。?_—-]*(?:null|none(?: (?:given|mentioned|specified|stated|provided))?|nil|n/?a|nothing|unspecified"
    r"|not[ _](?:said|applicable|available|mentioned|specified|provided|stated)"
    r"|no [a-z ]{1,30} (?:mentioned|specified|provided|stated|given)"
    r"|not (?:mentioned|specified|provided|stated|said) (?:in|by|during) the [a-z]+"
    r"|[无空]|没有|暂无|不详|不适用|未提供|没说)?[\s\"')>\].。]*"
)
_FILLER = cue(r"\b(?:uh+|um+|er|erm)\b,? ?")
_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SHORT = {
    **{day[:size]: day for day in _WEEK for size in (3, 4, 5)},
    **{"st": "street", "ave": "avenue", "rd": "road", "blvd": "boulevard", "ln": "lane", "apt": "apartment"},
}
_RESPELLINGS = (
    (cue(r"(?<=[0-9]{4}-[0-9]{2}-[0-9]{2})T(?=[0-9]{2}:)"), " "),
    (cue(r"^(usd|eur|gbp|rmb) ?([0-9][0-9.,]*)$"), r"\2 \1"),
    (cue(r"(?<=[0-9]) (?=[0-9]+(?:st|nd|rd|th)\b)"), "; "),
    (cue(r"\bUS(?=\$)"), ""),
    (cue("(?:星期|礼拜|周)([一二三四五六日天])"), r"周\1"),
    (cue("周天"), "周日"),
    (cue(r"\*\*"), "^"),
)
_OPERATOR = re.compile(r"[*^=<>]|(?<=[\w ])\+(?= ?[^\W\d])|(?<=[A-Z])-$")
_DOTTED = cue(r"v?[0-9]+(?:\.[0-9]+){2,}")
_PHONE = cue(r"\+?[0-9() -]{7,24}|(?:\+?[0-9]{1,2}[ .])?[0-9]{3}\.[0-9]{3,4}\.[0-9]{4}|[0-9]{2}(?:\.[0-9]{2}){4}")
_COUNTRY = cue(r"^(?:(?:\+1[ .-]?|1[ .-])(?=\D{0,2}(?:\d\D{0,2}){10}$)|\+86[ -]?(?=(?:\d\D?){11}$))")
_24_HOURS = cue(r"(?<![0-9:])([0-9]{2}:[0-9]{2})(?::00)?$")
# Without seconds, 09:00-10:00 is a stretch of time.
_ZONE = cue(
    r"(?:(?<=[0-9]:[0-9]{2})|(?<=[ap]m))(?:\.0+)? ?(z|utc|gmt|\+[0-9]{2}:?[0-9]{2})$"
    r"|(?<=:[0-9]{2}:[0-9]{2})(?:\.0+)?(-[0-9]{2}:?[0-9]{2})?$"
)
_MIDNIGHT = cue(r"(?<=[0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00(?::00)?$")
_BARE = cue(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_TWO_NUMBERS = cue(r"[$€£¥]?([1-9][0-9]*)(?: ?[-~/] ?|, )[$€£¥]?([1-9][0-9]*)(?: ?[^\W\d]+|%)?")
_HUNDREDTHS = {
    "cent": cue(r"(?<!per)(?<!re)cents?(?![a-z])|美分"),
    "percent": cue(r"percent|pct|%|百分|率|rate(?![a-z])"),
}
"""Each unit that is a hundredth of the usual one, and the words by which a field asks for it."""
_COUNTED = re.compile(
    r" (?!(?:plus|minus|less|perhaps|cents|pennies|dimes|nickels|quarters|halves|thirds|pairs|tens|dozens|hundreds"
    r"|thousands|lakhs|crores|[a-z]+illions|[a-z]+(?<!mon)ths)$)"
    r"(?:[a-z]{2,}[a-rt-z]s|people|persons?|pax|child(?:ren)?|(?:wo)?m[ae]n|adult|guest|passenger|ticket|seat|room"
    r"|night|item)$|(?<=[个位名张间份])(?:人|客人|成人|大人|乘客|票|房间?)$"
)


def as_words(value: object) -> str:
    """
    >>> as_words(135.0), as_words(1e-7), as_words("02134"), as_words(["a", True])
    ('135', '0.0000001', '02134', '["a", true]')
    """
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}"
    return value if isinstance(value, str) else as_json(value)


def says_nothing(value: object) -> bool:
    """Whether it is one of the ways in which a model leaves a field empty."""
    if isinstance(value, list | dict):
        return all(map(says_nothing, value.values() if isinstance(value, dict) else value))
    if isinstance(value, str) and len(value) < 200:
        return bool(_NOT_SAID.fullmatch(fold(value))) or is_unknown_option(value)
    return value is None


def same_value(expected: object, given: object, field: str = "") -> bool:
    """`field` is the name and description of what the value is for, which may say its unit.

    >>> same_value(135, "$135.00"), same_value("2027-03-09", "March 9, 2027"), same_value("02134", 2134)
    (True, True, False)
    """
    wanted, said = as_words(expected), as_words(given)
    if isinstance(expected, bool) or isinstance(given, bool):
        return polarity(wanted) is polarity(said)
    if not (isinstance(expected, str) or isinstance(given, str)):
        return expected == given
    if len(said) > 200 + 10 * len(wanted):
        return False
    wanted, said = _respelt(wanted), _respelt(said)
    if _BARE.fullmatch(wanted):
        return not _is_range(said, of_amounts=not isinstance(expected, str)) and _same_number(wanted, said, field)
    if _BARE.fullmatch(said):
        counted = _COUNTED.sub("", wanted)
        return not _is_range(wanted, of_amounts=False) and (_same_text(wanted, said) or _same_text(counted, said))
    return _same_moment(wanted, said)


def value_key(value: object) -> Hashable:
    """Equal for the spellings of one value, without knowing the right one."""
    if isinstance(value, dict):
        return frozenset((name, value_key(each)) for name, each in value.items() if not says_nothing(each))
    return tuple(map(value_key, value)) if isinstance(value, list) else answer_given(_respelt(as_words(value)), "")


def places_of_value(value: object, text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text as it was read, and where in it a single value is said, in any spelling.

    >>> text, places = places_of_value("41912", "It's four one, uh, nine one two. Pay 419.")
    >>> [text[start:end] for start, end in places]
    ['four one, nine one two']
    """
    return places_of_answer(Target(_respelt(as_words(value))), _FILLER.sub("", text))


def _respelt(text: str) -> str:
    text = fold(text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def _is_range(text: str, *, of_amounts: bool) -> bool:
    """100-200 is one. The phone number 555-1200 is not, nor is the code 123-456 unless an amount is expected."""
    if not (match := _TWO_NUMBERS.fullmatch(text)) or (low := int(match[1])) >= (high := int(match[2])):
        return False
    if len(match[1] + match[2]) >= 7:
        return low % 50 == high % 50 == 0
    return of_amounts or high < 100 or low % 10 == high % 10 == 0


def _same_number(wanted: str, said: str, field: str) -> bool:
    """A bare number may be given with what it counts. 135 cents is 1.35, unless the field is in cents."""
    first = next(iter(tokenise(said)), None)
    unit = first.quantity.unit if first and first.quantity else None
    if unit in _HUNDREDTHS and not _HUNDREDTHS[unit].search(field):
        return _same_text(f"{(Decimal(wanted) * 100).normalize():f} {unit}", said)
    return _same_text(wanted, said) or _same_text(wanted, _COUNTED.sub("", said))


def _same_moment(wanted: str, said: str) -> bool:
    """A time zone may be left out but not contradicted, and a date may be written as its midnight."""
    zones = [match and (match[1] or match[2]) for match in map(_ZONE.search, (wanted, said))]
    if all(zones) and len({re.sub(r"(?i)z|utc|gmt|.00:?00|:", "", zone or "") for zone in zones}) > 1:
        try:
            return datetime.datetime.fromisoformat(wanted) == datetime.datetime.fromisoformat(said)
        except ValueError:
            return False
    wanted, said = _ZONE.sub("", wanted), _ZONE.sub("", said)
    return _same_text(wanted, said) or _same_text(_MIDNIGHT.sub("", wanted), _MIDNIGHT.sub("", said))


@lru_cache(maxsize=8192)
def _same_text(wanted: str, said: str) -> bool:
    if wanted.casefold() == said.casefold():
        return True
    if _OPERATOR.findall(wanted) != _OPERATOR.findall(said):
        return False
    clocks = [_24_HOURS.search(text) for text in (wanted, said)]
    # Either side may leave out am or pm, but 10:00 is not 22:00.
    if clocks[0] and clocks[1] and clocks[0][1] != clocks[1][1]:
        return False
    values, others = find_values(wanted), find_values(said)
    if values or others:
        return (
            len(values) == len(others)
            and all(_same_date(one, wanted, other, said) for one, other in zip(values, others, strict=True))
            and _same_words(_beside(values, wanted), _beside(others, said))
        )
    if any(_DOTTED.fullmatch(text) and not _PHONE.fullmatch(text) for text in (wanted, said)):
        return wanted.lstrip("vV") == said.lstrip("vV")
    # Symbols alone have no tokens.
    return bool(tokenise(wanted)) and _same_words(_dialled(wanted), _dialled(said))


def _same_date(wanted: Value, wanted_in: str, said: Value, said_in: str) -> bool:
    """3/9/2027 may be either date, but it is not 9/3/2027. An address is compared here too."""
    if len(wanted.dates) > 1 and len(said.dates) > 1:
        firsts = {
            re.split(r"\D", text[each.start :])[0].lstrip("0") for each, text in ((wanted, wanted_in), (said, said_in))
        }
        return len(firsts) == 1 and said.implies(wanted)
    return said.implies(wanted)


def _beside(values: Sequence[Value], text: str) -> str:
    """The words other than the dates, and than the day of the week that a date falls on."""
    for value in reversed(values):
        text = f"{text[: value.start]} {text[value.end :]}"
    for date in (date for value in values for date in value.dates):
        with suppress(ValueError):
            day = _WEEK[datetime.date(date.year or 0, date.month, date.day or 0).weekday()]
            text = re.sub(rf"(?i)\b{day[:3]}(?:{day[3:]})?\b", " ", text)
    return " ".join(re.sub(r"(?i)\b(?:at|on|in|the)\b", " ", text).split())


def _dialled(text: str) -> str:
    """A phone number as its digits, without the code of a country whose numbers have one length."""
    digits = re.sub(r"\D", "", _COUNTRY.sub("", text))
    return digits if _PHONE.fullmatch(text) and len(digits) >= 7 and text[0] != "-" else text


def _same_words(wanted: str, said: str) -> bool:
    expected, given = _content(wanted), _content(said)
    pairs = [(expected, given), (_untitled(expected), given), (expected, _untitled(given))]
    if any(len(one) == len(other) and all(map(_same_token, one, other)) for one, other in pairs):
        return True
    # "B-R-O-W-N" and "AB 1 2 3" are only cut into more pieces. "Ann Alee" is cut elsewhere than "Anna Lee".
    pieces = [[_spelling(token) for token in tokenise(text)] for text in (wanted, said)]
    whole, (cuts, other_cuts) = "".join(pieces[0]), (set(accumulate(map(len, each))) for each in pieces)
    return whole == "".join(pieces[1]) and len(whole) > 3 and (cuts < other_cuts or other_cuts < cuts)


def _content(text: str) -> Phrase:
    """Without articles and units. The letter in "Gate A 1" or "12H", and the An of "An Li", are neither."""

    def counts(token: Token) -> bool:
        written = text[token.start : token.end]
        return not token.optional or written == "An" or (len(written) == 1 and written.isupper())

    tokens = tokenise(text)
    return tuple(filter(counts, tokens)) or tuple(tokens)


def _untitled(name: Phrase) -> Phrase:
    """Without Mr or 先生. Nothing else of a name may be left out."""
    shorter = next(shorter_names(name, read_question("")), name)
    titled = shorter == name[1:] or shorter == name[: len(shorter)]
    return shorter if titled else name


def _same_token(wanted: Token, said: Token) -> bool:
    if wanted.quantity or said.quantity or wanted.key == said.key:
        return wanted.equals(said)
    if _SHORT.get(wanted.key, wanted.key) == _SHORT.get(said.key, said.key):
        return True
    return replace(wanted, literal=wanted.capitalised or is_name(wanted.key)).equals(said)


def _spelling(token: Token) -> str:
    quantity = token.quantity
    digits = str(quantity.value) if quantity and not (quantity.unit or quantity.ordinal) else ""
    return digits if digits.isdigit() else token.key
