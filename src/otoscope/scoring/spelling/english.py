"""English: Whisper's normaliser, and readings for the written forms that it does not know."""

import re
from functools import cache

import regex
from unicode_rbnf import FormatPurpose
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from otoscope.scoring.spelling.number_words import in_words
from otoscope.scoring.spelling.readings import Form, Spelling, said_as
from otoscope.scoring.text.normalise import fold_forms

_NON_LATIN_WORD = regex.compile(r"((?:[\p{L}--[\p{Latin}\p{Common}]]\p{M}*)+)", regex.V1)
_LONG_DIGITS = re.compile(r"\d{1000}(?=\d)")
ASIDE = re.compile(r"[<\[][^<>\[\]]*[>\]]|\((?![\d+ ]+\))[^()]+\)")
"""What Whisper's normalisers drop, except an area code."""

_MONTHS = "january february march april may june july august september october november december"
_MONTH = _MONTHS.replace(" ", "|")
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
_SIGNS = {name[:-1]: sign for sign, name in _CURRENCIES.items()}
_MEASURES = {
    **{"km": "kilometer", "m": "meter", "cm": "centimeter", "mm": "millimeter", "ft": "foot"},
    **{"kg": "kilogram", "g": "gram", "mg": "milligram", "lb": "pound", "lbs": "pound", "oz": "ounce"},
    **{"l": "liter", "ml": "milliliter", "gb": "gigabyte", "mb": "megabyte", "tb": "terabyte"},
    **{"min": "minute", "hr": "hour", "hrs": "hour", "mph": "mile per hour", "km/h": "kilometer per hour"},
}


@cache
def _whisper() -> EnglishTextNormalizer:
    return EnglishTextNormalizer()


def whisper_words(text: str, normaliser: EnglishTextNormalizer | None = None) -> list[str]:
    # Whisper's normaliser calls int(), which refuses thousands of digits.
    return str((normaliser or _whisper())(_LONG_DIGITS.sub(r"\g<0>x", text))).split()


def _cardinal(number: str | int) -> str:
    return in_words(int(number), "en")[0]


def _ordinal(number: str | int) -> str:
    return in_words(int(number), "en", FormatPurpose.ORDINAL)[0]


def _dictated(digits: str) -> str:
    return " ".join(map(_cardinal, digits))


def _time(match: re.Match[str]) -> list[str]:
    written, minutes = int(match[1]), int(match[2])
    plain = "" if not minutes else _dictated(match[2]) if minutes < 10 else match[2]
    readings = []
    for hour in dict.fromkeys([written, written % 12 or 12]):
        readings += [f"{hour} {plain}", f"{hour} {plain} {'pm' if written > 12 else 'am'}"][: 1 + (hour != written)]
        if not minutes:
            readings.append(f"{hour} oclock")
            continue
        readings += [f"{amount} {word} {hour}" for amount in _amounts(minutes) for word in ("past", "after")]
        readings += [f"{amount} to {hour % 12 + 1}" for amount in _amounts(60 - minutes) if minutes > 30]
    if match[1][0] == "0" or written > 12:
        readings.append(f"{_dictated(match[1]) if written < 10 else _cardinal(written)} {plain or 'hundred'}")
    return [*readings, f"{written} to {minutes}"]


def _amounts(minutes: int) -> list[str]:
    return [f"{minutes}", f"{minutes} minutes", *{15: ["quarter", "a quarter"], 30: ["half"]}.get(minutes, [])]


def _dates(month: str, day: str, year: str = "") -> list[str]:
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return []
    name, nth = _MONTHS.split()[int(month) - 1], _ordinal(day)
    orders = (f"{name} {nth}", f"{name} the {nth}", f"{name} {int(day)}", f"{nth} of {name}", f"the {nth} of {name}")
    return [f"{order} {year}" for order in orders]


def _groups(match: re.Match[str]) -> list[str]:
    """A phone number, a date, a range or a score."""
    groups = re.findall("[0-9]+", match[0])
    rounded = (_cardinal(group) if re.fullmatch("[1-9]0{2,3}", group) else _dictated(group) for group in groups)
    readings = [_dictated("".join(groups)), " ".join(rounded), " dash ".join(map(_dictated, groups))]
    if len(groups) == 2:
        readings += [f"{groups[0]} {word} {groups[1]}" for word in ("to", "through", "minus")]
    elif len(groups) == 3:
        first, second, third = groups
        unpadded = " ".join(str(int(group)) for group in groups)
        readings += [unpadded, *_dates(second, third, first), *_dates(first, second, third)]
        readings += _dates(second, first, third)
    return readings


def _fraction(match: re.Match[str]) -> list[str]:
    whole, top, bottom = match[1] and _cardinal(match[1]), int(match[2]), int(match[3])
    names = {2: ["half"], 4: ["quarter", "fourth"]}.get(bottom, [_ordinal(bottom)])
    counts = [_cardinal(top), *["a", "an"] * (top == 1)]
    parts = [f"{count} {name}{'s' * (top != 1)}".replace("halfs", "halves") for name in names for count in counts]
    others = [f"{top} {word} {bottom}" for word in ("over", "out of", "slash")] + names * (top == 1)
    if not 0 < top < bottom <= 10:
        others.append(f"{top} {bottom}")  # Such as 24/7.
    others += [*_dates(match[2], match[3]), *_dates(match[3], match[2])]
    if whole:
        return [f"{whole} and {part}" for part in parts] + [f"{match[1]} {each}" for each in parts + others]
    return parts + others


def _price(match: re.Match[str]) -> list[str]:
    whole, cents = match[2], _dictated(match[3]) if match[3][0] == "0" else match[3]
    named = f"{whole} {_CURRENCIES[match[1]]}"
    return [match[0], f"{whole} {cents}", f"{named} {cents}", f"{named} and {cents} pence", f"{named} {cents} pence"]


def _measure(match: re.Match[str]) -> list[str]:
    name, _, rest = _MEASURES[match[1]].partition(" ")
    return [match[1], f"{name} {rest}", f"{'feet' if name == 'foot' else name + 's'} {rest}"]


def _day_after_month(match: re.Match[str]) -> list[str]:
    return [f"{match[1]} {day}" for day in (_ordinal(match[2]), match[2], f"the {_ordinal(match[2])}")]


def _day_before_month(match: re.Match[str]) -> list[str]:
    nth = _ordinal(match[1])
    return [nth, match[1], f"{nth} of", f"the {nth} of"]


_STARTS, _STOPS = r"(?<![0-9$£€])(?<![0-9][.,:/])", r"(?![0-9]|[.,:/][0-9])"
_AFTER_NUMBER = r"(?:(?<=[0-9\0])|(?<=[0-9\0] ))"
_FORMS: tuple[Form, ...] = (
    said_as(r"(?<![\w%)-])(?<![0-9%] )-(?=[$£€]?\.?[0-9])", "minus"),
    (re.compile(rf"{_STARTS}([01]?[0-9]|2[0-4])(?::|\.(?=[0-9]{{2}} ?[ap]\.? ?m\b))([0-5][0-9]){_STOPS}"), _time),
    (re.compile(rf"{_STARTS}(?:([0-9]{{1,3}})[ -])?([0-9]{{1,3}})/([1-9][0-9]{{0,2}}){_STOPS}"), _fraction),
    (
        re.compile(
            rf"{_STARTS}(?:(?:\([0-9]{{1,5}}\) ?|[0-9]{{1,9}}-){{1,12}}[0-9]{{1,9}}"
            rf"|[0-9]{{1,4}}([./])[0-9]{{1,4}}\1[0-9]{{1,4}}){_STOPS}"
        ),
        _groups,
    ),
    (re.compile(rf"([$£€])([0-9][0-9,]{{0,20}})\.([0-9]{{2}}){_STOPS}(?! ?[mbt]r?illion)"), _price),
    (
        re.compile(rf"{_STARTS}([1-9]|1[0-9]|2[0-3])\.([0-5][0-9]){_STOPS}(?! ?(?:[mbt]r?illion|thousand))"),
        lambda decimal: [decimal[0], *_time(decimal)],
    ),
    (re.compile(rf"\b({_MONTH}) ([0-3]?[0-9])\b{_STOPS}(?!%)"), _day_after_month),
    (re.compile(rf"{_STARTS}\b([0-3]?[0-9])(?:st|nd|rd|th)?(?= (?:{_MONTH})\b)"), _day_before_month),
    (
        re.compile(rf"{_STARTS}(?<!\w)0?\.([0-9]{{1,20}}){_STOPS}"),
        lambda it: [f"0.{it[1]}", f"point {_dictated(it[1])}"],
    ),
    (re.compile(rf"{_STARTS}(?<!\.)0[0-9]{{1,30}}{_STOPS}"), lambda code: [_dictated(code[0]), code[0]]),
    (re.compile(rf"{_STARTS}([0-9]{{1,3}})k\b"), lambda amount: [amount[0], f"{amount[1]} thousand"]),
    (re.compile(rf"{_AFTER_NUMBER}({'|'.join(sorted(_MEASURES, key=len, reverse=True))})\b"), _measure),
    said_as(r"(?<=\0) ?%", "percent"),
    said_as(r"° ?c\b", "degrees celsius", "degrees centigrade", "degrees c", "degrees", "degree celsius"),
    said_as(r"° ?f\b", "degrees fahrenheit", "degrees f", "degrees", "degree fahrenheit"),
    said_as("°", "degrees", "degree"),
    said_as(r"(?<=[0-9%\0]) ?[-~] ?(?=[0-9$£€\0])", "", "to", "minus"),
    said_as("(?<=[0-9]):(?=[0-9])", "", "to"),
    said_as(r"×|(?<=[0-9]) ?[x*] ?(?=[0-9])", "x", "times", "by"),
    said_as(r"#(?=[0-9\0])|\bno\.(?= ?[0-9\0])", "no", "number", ""),
    said_as(r"(?<=\w\w)\.(?=[a-z]{2})", "", "dot"),
    said_as(r"(?<=[a-z0-9])/(?=[a-z])", "", "slash", "per", "or"),
    said_as(r"(?<=\w)_(?=\w)", "", "underscore"),
    said_as(r"\+", "plus"),
    said_as("÷", "divided by"),
    said_as("=", "equals", "is", "is equal to"),
    said_as("&", "and"),
    said_as("@", "at"),
    said_as(r"\bok\b", "okay", "o k"),
    said_as(r"\balright\b", "alright", "all right"),
)

# What Whisper's normaliser does within one text, done across the edge of a form.
_JOINS = (
    (re.compile(r"(?<!\S)[0-9]+(?: [0-9]+)+(?!\S)"), lambda digits: digits[0].replace(" ", "")),
    (re.compile(r"(?<!\S)(?:minus|negative) (?=[$£€]?[0-9])"), lambda _: "-"),
    (re.compile(r"(?<=[0-9]) percent\b"), lambda _: "%"),
    (re.compile(r"(?<!\S)([0-9.]+) (dollar|pound|euro)s?\b"), lambda it: _SIGNS[it[2]] + it[1]),
)


def english_words(text: str) -> list[str]:
    """Whisper's words, with "one" as 1 like every other number, and a plus sign as a word of its own."""
    words = re.sub(r"\bone\b", "1", " ".join(whisper_words(text)))
    return words.replace("+", "plus ").split()


class English(Spelling):
    forms = _FORMS

    def prepared(self, text: str) -> str:
        text = ASIDE.sub(" ", fold_forms(text).lower())
        # Whisper's normaliser reads "five o'clock" as "50 clock", and "a hundred" as two words.
        text = re.sub(r"\bo' ?clock\b|\bo clock\b", "oclock", text)
        return re.sub(r"(?<!half )\ba (?=(?:hundred|thousand|million|billion)\b)", "one ", text)

    def units(self, text: str) -> list[str]:
        # The English normaliser strips marks, which in other scripts are vowels.
        basic = BasicTextNormalizer(preserve_marks=True)
        parts = _NON_LATIN_WORD.split(re.sub(r"[()<\[\s]+", " ", text))
        return [
            word for at, part in enumerate(parts) for word in (basic(part).split() if at % 2 else english_words(part))
        ]

    def joined(self, units: list[str]) -> list[str]:
        text = " ".join(units)
        for pattern, join in _JOINS:
            text = pattern.sub(join, text)
        return text.split()
