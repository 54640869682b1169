"""Reading a number, in digits, English or Chinese, at one place in folded text."""

import re
import warnings
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from text_to_num import text2num

from otoscope.scoring.text.normalise import cue

Value = Fraction | str
"""A string is compared as written: digits with a leading zero, or a vague number such as 两三千."""


@dataclass(frozen=True, slots=True)
class Number:
    value: Value
    end: int
    ordinal: bool = False
    groups: tuple[str, ...] = ()
    """The digits of each part, where it came in parts: "nine thirty" is 930, and may be a time."""


_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_SCALES = {
    **{"dozen": 12, "hundred": 100, "k": 10**3, "grand": 10**3, "thousand": 10**3},
    **{"million": 10**6, "bn": 10**9, "billion": 10**9, "trillion": 10**12},
}
_IRREGULAR_ORDINALS = {
    **{"first": "one", "second": "two", "third": "three", "fifth": "five"},
    **{"eighth": "eight", "ninth": "nine", "twelfth": "twelve"},
}
_ORDINALS = _IRREGULAR_ORDINALS | {
    re.sub("y$", "ie", word) + "th": word
    for word in f"{_ONES}|{_TEENS}|{_TENS}|hundred|thousand".split("|")
    if word not in _IRREGULAR_ORDINALS.values()
}

UNDER_100 = rf"(?:(?:{_TENS})(?:[ -](?:{_ONES})\b)?|{_TEENS}|{_ONES})\b"
SPOKEN_DAY = rf"(?:(?:(?:twenty|thirty)[ -])?(?:{'|'.join(_ORDINALS)})\b|{UNDER_100})"
_LARGE = r"(?:thousand|million|billion|trillion)\b"
# The look-aheads keep "between one hundred and two hundred" two numbers.
_UNDER_1000 = rf"(?:(?:(?:{UNDER_100}|a)[ -])?hundred\b(?:[ -](?:and[ -])?(?>{UNDER_100})(?! hundred))?|{UNDER_100})"
_WORDS = (
    rf"(?:(?:{_UNDER_1000}|a)[ -]{_LARGE}(?:,? {_UNDER_1000}[ -]{_LARGE}){{0,3}}"
    rf"(?:(?:[ -]|,? and |, (?={UNDER_100} hundred))(?>{_UNDER_1000})(?! {_LARGE}))?|{_UNDER_1000}|zero\b)"
)
_DIGITS = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,9}|[0-9]{1,30})(?![0-9])"
_DIGIT_WORD = rf"(?:{_ONES}|zero|oh|o(?!'))\b"

_CARDINAL = cue(_WORDS)
_ORDINAL = cue(rf"(?:({_WORDS})[ -](?:and )?)?({'|'.join(_ORDINALS)})\b|([0-9]{{1,9}})(?:st|nd|rd|th)\b")
_FIGURE = cue(rf"{_DIGITS}(?:\.[0-9]{{1,30}}(?![0-9]))?|\.[0-9]{{1,30}}(?![0-9])")
_POINT = cue(rf" point((?: {_DIGIT_WORD}){{1,20}}| {UNDER_100}| [0-9]{{1,20}}\b)")
_PART = cue(r"(?:[ -]and[ -]| )?\b(?:(?:a|one)[ -](half|quarter)|(three)[ -]quarters|([1-9])/([2-9]|10))\b")
_HALF_OF = cue(r"half an?(?= (?:million|billion|dozen|hour|year|day)\b)")
_A_DOZEN = cue(r"a(?= dozen\b)")
_SCALE = cue(rf" ?({'|'.join(_SCALES)})\b|(?-i:(M))\b")
_SPOKEN_GROUP = cue(rf"(?:(double|triple) )?({_WORDS}|{_DIGIT_WORD})")
_WRITTEN_GROUPS = cue(
    r"(?:[0-9](?:, [0-9]\b){3,29}|[0-9]{1,5}(?:(?:\) ?|[ -])[0-9]{1,8}){1,29}|[0-9]{3}\.[0-9]{3}\.[0-9]{4})"
    r"(?![0-9]|[.,:/][0-9]| ?(?:[ap]\.?m\b|点))"
)
_GAP = cue(r"[ -]|, ")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")

_CHINESE_DIGITS = dict(zip("零〇一幺二两三四五六七八九壹贰叁肆伍陆柒捌玖", "0011223456789123456789", strict=True))
_TO_DIGITS = str.maketrans(_CHINESE_DIGITS)
_DIGIT = f"[{''.join(_CHINESE_DIGITS)}]"
_CHINESE_SCALE = "(?:[十百万亿拾佰仟]|千(?![克米瓦]))"
_CHINESE_SCALES = {"十": 10, "百": 100, "千": 10**3, "万": 10**4, "亿": 10**8}
CHINESE_NUMBER = re.compile(
    rf"(?P<whole>(?:{_DIGIT}|[十拾几]|{_DIGITS}(?= ?{_CHINESE_SCALE}))"
    rf"(?:{_DIGIT}|几| ?{_CHINESE_SCALE}|(?<=[百千万亿零])[0-9]{{1,4}}){{0,30}})"
    rf"(?:点(?P<decimals>{_DIGIT}{{1,20}}+)(?![十刻])(?P<scale>[百千万亿]{{0,2}}))?"
)
_CHINESE_SCALED = re.compile(rf" ?((?:(?![拾佰仟]){_CHINESE_SCALE}){{1,2}})")


def read_number(text: str, at: int) -> Number | None:
    """The number that starts at `at`, without its sign or unit."""
    return _chinese(text, at) or _ordinal(text, at) or _in_groups(text, at) or _amount(text, at)


def digits_value(digits: str) -> Value:
    """Leading zeros matter: 0787 is not 787."""
    return digits if re.fullmatch("0[0-9]+", digits) else Fraction(digits)


def _ordinal(text: str, at: int) -> Number | None:
    if not (match := _ORDINAL.match(text, at)):
        return None
    digits = match[3] or _spelt(f"{match[1] or ''} {_ORDINALS[match[2].lower()]}")
    return Number(Fraction(digits), match.end(), ordinal=True) if digits else None


def _amount(text: str, at: int) -> Number | None:
    value: Value
    if match := _HALF_OF.match(text, at):
        value = Fraction(1, 2)
    elif match := _A_DOZEN.match(text, at):
        value = Fraction(1)
    elif (match := _PART.match(text, at)) and _part(match) < 1:
        value = _part(match)
    elif match := _FIGURE.match(text, at):
        value = digits_value(match[0].replace(",", ""))
    elif (match := _CARDINAL.match(text, at)) and (digits := _spelt(match[0])):
        value = Fraction(digits)
    else:
        return None
    end = match.end()
    if isinstance(value, str):
        return Number(value, end)
    if match := _POINT.match(text, end):
        # "Point two five" is dictated; "point twenty five" is one number.
        spoken = match[1].split()
        dictated = "".join(word if word.isdigit() else _spelt(word) for word in spoken)
        decimals = _spelt(match[1]) if len(dictated) > len(spoken) > 1 else dictated
        value, end = value + Fraction(f"0.{decimals}"), match.end()
    elif (match := _PART.match(text, end)) and _part(match) < 1:
        value, end = value + _part(match), match.end()
    if match := _SCALE.match(text, end):
        value, end = value * _SCALES[(match[1] or "million").lower()], match.end()
    elif match := _CHINESE_SCALED.match(text, end):
        value, end = _scaled(value, match[1]), match.end()
    return Number(value, end)


def _part(match: re.Match[str]) -> Fraction:
    if match[3]:
        return Fraction(int(match[3]), int(match[4]))
    return Fraction(3, 4) if match[2] else Fraction(1, 2 if match[1].lower() == "half" else 4)


@lru_cache(maxsize=4096)
def _spelt(words: str) -> str:
    """The digits of one English number, or nothing."""
    words = re.sub("^a ", "one ", re.sub("[-, ]+", " ", words.lower()).strip())
    try:
        return "0" if words in ("oh", "o") else str(text2num(words, "en"))
    except ValueError:
        return ""


def _in_groups(text: str, at: int) -> Number | None:
    groups, end = _written_groups(text, at) if text[at : at + 1].isdigit() else _spoken_groups(text, at)
    digits = "".join(groups)
    return Number(digits_value(digits), end, groups=groups) if len(groups) > 1 else None


def _written_groups(text: str, at: int) -> tuple[tuple[str, ...], int]:
    if not (match := _WRITTEN_GROUPS.match(text, at)):
        return (), at
    groups = tuple(re.findall("[0-9]+", match[0]))
    if len(groups) == 2:
        # Two groups are more often a range ("3-5") or a date ("May 3 2024") than one number.
        sizes = (len(groups[0]), len(groups[1]))
        like_a_phone = sizes in ((3, 4), (5, 4)) and not groups[1].endswith("00")
        spaced = " " in match[0] and sum(sizes) > 3 and not any(map(_YEAR.fullmatch, groups))
        if not (like_a_phone or spaced or groups[0][0] == "0" or groups[1][0] == "0"):
            return (), at
    return groups, match.end()


def _spoken_groups(text: str, at: int) -> tuple[tuple[str, ...], int]:
    groups: list[str] = []
    end = position = at
    before_comma: tuple[tuple[str, ...], int] | None = None
    while len(groups) < 30 and (match := _SPOKEN_GROUP.match(text, position)):
        digits = _spelt(match[2])
        if not digits or (len(digits) > 3 and groups):
            break
        groups += [digits] * {"double": 2, "triple": 3, "": 1}[(match[1] or "").lower()]
        end = match.end()
        if len(digits) > 3 or not (gap := _GAP.match(text, end)):
            break
        if gap[0] == ", " and not before_comma:
            before_comma = tuple(groups), end
        position = gap.end()
    dictated = len(groups) > 2 and all(len(group) == 1 for group in groups)
    if dictated:
        return tuple(groups), end
    # Outside a dictated string, "oh" is an exclamation and a comma parts two numbers.
    if text[at : at + 2].lower() in ("oh", "o ", "o,") or _POINT.match(text, end):
        return (), at
    return before_comma or (tuple(groups), end)


def _chinese(text: str, at: int) -> Number | None:
    if not (match := CHINESE_NUMBER.match(text, at)) or match["whole"] == "几":
        return None
    number = Number(_chinese_value(match["whole"].replace(" ", "").replace(",", "")), match.end("whole"))
    if match["decimals"] and isinstance(number.value, Fraction):
        value = number.value + Fraction("0." + match["decimals"].translate(_TO_DIGITS))
        return replace(number, value=_scaled(value, match["scale"]), end=match.end())
    return number


def _scaled(value: Fraction, scales: str) -> Fraction:
    for scale in scales:
        value *= _CHINESE_SCALES[scale]
    return value


@lru_cache(maxsize=4096)
def _chinese_value(written: str) -> Value:
    digits = written.translate(_TO_DIGITS)
    if digits.isdigit():
        # 三四 is "three or four".
        vague = len(digits) == 2 and digits[0] != "0" and int(digits[1]) - int(digits[0]) in (1, 2)
        return written if vague else digits_value(digits)
    if re.search(f"几|(?![零〇]){_DIGIT}{{2}}", written):
        return written
    import cn2an  # Slow to import, and most suites never get here.

    try:
        with warnings.catch_warnings(action="ignore"):
            return Fraction(str(cn2an.cn2an(written, "smart")))
    except (ValueError, KeyError, IndexError):
        return written
