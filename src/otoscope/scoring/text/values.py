"""Dates and addresses, which are compared whole and not word by word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.numbers import SPOKEN_DAY, UNDER_100, read_number


@dataclass(frozen=True, slots=True)
class Date:
    year: int | None
    month: int
    day: int | None

    def implies(self, other: "Date") -> bool:
        """10 June 1940 implies June 1940, and June 10."""
        return other.month == self.month and other.year in (None, self.year) and other.day in (None, self.day)


@dataclass(frozen=True, slots=True)
class Value:
    start: int
    end: int
    dates: frozenset[Date] = frozenset()
    """There are two for 3/9/2027."""
    address: str = ""

    def implies(self, other: "Value") -> bool:
        if self.address or other.address:
            return self.address == other.address
        return any(date.implies(wanted) for date in self.dates for wanted in other.dates)


MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
CALENDARS = (
    cue(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|(?:星期|礼拜|周)[一二三四五六日天]"),
    cue(rf"\b(?=(?-i:[A-Z])){MONTH}"),
)
"""The days of the week, and the months."""
_DAY = rf"(?:[0-3]?[0-9](?:st|nd|rd|th)?\b(?![:.][0-9]| ?[ap]\.?m\b)|{SPOKEN_DAY})"
_YEAR = (
    rf"(?:[12][0-9]{{3}}(?![0-9])|(?:eighteen|nineteen|twenty)[ -](?:oh )?{UNDER_100}"
    rf"|two thousand(?: (?:and )?{UNDER_100})?)"
)
_CHINESE = "[0-9零〇一二三四五六七八九十]"
_WORDED = [
    cue(rf"\b(?:the )?(?P<day>{_DAY})[ -](?:of )?(?P<month>{MONTH})\.?(?:,?[ -](?:of )?(?P<year>{_YEAR}))?(?<!\.)"),
    cue(
        rf"\b(?P<month>{MONTH})\.?(?=,? (?:the |of )?(?:{_DAY}|{_YEAR}))"
        rf"(?: (?:the )?(?!{_YEAR})(?P<day>{_DAY}))?(?:,? (?:of )?(?P<year>{_YEAR}))?"
    ),
    cue(
        rf"(?:(?P<year>{_CHINESE}{{4}}) ?年的? ?)?(?<!{_CHINESE})(?P<month>{_CHINESE}{{1,2}}) ?月份?"
        rf"(?: ?(?P<day>{_CHINESE}{{1,3}}) ?[日号])?"
    ),
]
_NUMERIC = cue(
    r"(?<![0-9/.-])(?:[12][0-9]{3}([-/.])[0-9]{1,2}\1[0-9]{1,2}|[0-9]{1,2}([-/.])[0-9]{1,2}\2[12][0-9]{3}"
    r"|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2})(?![0-9]|[-/.][0-9])"
)
_LABEL = r"[a-z0-9][a-z0-9-]{0,62}"
_DOMAIN = rf"(?:{_LABEL}\.){{1,5}}(?:com|org|net|edu|gov|info|io|ai|cn|co|uk)\b(?:\.[a-z]{{2,6}}\b)*"
_WRITTEN_ADDRESS = cue(
    rf"(?<![\w.+-])(?:[\w.+-]{{1,64}}@{_LABEL}(?:\.{_LABEL})+"
    rf"|(?:https?://)?{_DOMAIN}(?:/[\w/.?=&%#-]*[\w/])?)"
)
_SIGNS = {" at ": "@", " dot ": ".", " underscore ": "_", " dash ": "-", " hyphen ": "-"}
_JOINED = r"[a-z0-9]{1,40}(?:(?: (?:dot|underscore|dash|hyphen) |\.)[a-z0-9]{1,40}){0,5}"
_SPOKEN_ADDRESS = cue(rf"(?<![\w.@])(?:{_JOINED} at )?{_JOINED} dot (?:com|org|net|edu|gov|io|cn|uk)\b(?! dot )")


def find_values(text: str) -> list[Value]:
    """In order, and of two that overlap only the first."""
    kept: list[Value] = []
    for value in sorted([*_dates(text), *_addresses(text)], key=lambda value: (value.start, -value.end)):
        if not kept or value.start >= kept[-1].end:
            kept.append(value)
    return kept


def _dates(text: str) -> Iterator[Value]:
    for match in (match for pattern in _WORDED for match in pattern.finditer(text)):
        year, day = _whole(match["year"]), _whole(match["day"])
        month = _whole(match["month"]) or _months().get(match["month"].lower())
        # In "the first may be", the month is a verb.
        if month and month <= 12 and (day or year) and (day or 0) <= 31 and (match["month"] != "may" or _dated(match)):
            yield Value(*match.span(), frozenset({Date(year, month, day)}))
    for match in _NUMERIC.finditer(text):
        if dates := _readings(match[0]):
            yield Value(*match.span(), dates)


def _dated(match: re.Match[str]) -> bool:
    return bool(match["year"]) or " of " in match[0] or match.start("month") == match.start()


def _readings(written: str) -> frozenset[Date]:
    from dateutil import parser

    # A date that starts with its year has one order everywhere.
    orders = (False,) if written[:4].isdigit() else (False, True)
    try:
        days = [parser.parse(written, dayfirst=dayfirst) for dayfirst in orders]
    except (ValueError, OverflowError):
        return frozenset()
    return frozenset(Date(day.year, day.month, day.day) for day in days)


@cache
def _months() -> dict[str, int]:
    from dateutil.parser import parserinfo

    return {name.lower(): number for number, names in enumerate(parserinfo.MONTHS, 1) for name in names}


def _whole(written: str | None) -> int | None:
    number = read_number(written, 0) if written else None
    return int(number.value) if number and str(number.value).isdigit() else None


def _addresses(text: str) -> Iterator[Value]:
    spoken = _SPOKEN_ADDRESS.finditer(text) if " dot " in text else ()
    for match in (*_WRITTEN_ADDRESS.finditer(text), *spoken):
        address = re.sub("|".join(_SIGNS), lambda sign: _SIGNS[sign[0]], match[0].lower())
        yield Value(match.start(), match.end(), address=re.sub(r"^(?:https?://)?(?:www\.)?|/$", "", address))
