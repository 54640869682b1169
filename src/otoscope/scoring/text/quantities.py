"""Amounts and times of day: a number with its sign, its unit, and the times that it could mean."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.numbers import UNDER_100, Number, Value, read_number

_NOON = 12 * 60
_ROUNDING = Fraction(3, 100)
_SIZES: tuple[dict[str | None, str], ...] = (
    {"second": "1", "minute": "60", "hour": "3600", "day": "86400", "week": "604800"},
    {"month": "1", "year": "12"},
    {
        "millimetre": "0.001",
        "centimetre": "0.01",
        "metre": "1",
        "kilometre": "1000",
        "inch": "0.0254",
        "foot": "0.3048",
        "mile": "1609.344",
    },
    {
        "microgram": "0.000001",
        "milligram": "0.001",
        "gram": "1",
        "jin": "500",
        "kilogram": "1000",
        "ounce": "28.349523125",
        "pound": "453.59237",
    },
    {"millilitre": "0.001", "teaspoon": "0.005", "tablespoon": "0.015", "litre": "1"},
    {"kilobyte": "1", "megabyte": "1000", "gigabyte": "1000000", "terabyte": "1000000000"},
    {"cent": "0.01", "dollar": "1"},
)
"""Units that convert into each other."""


@dataclass(frozen=True, slots=True)
class Quantity:
    value: Value | None
    """`None` for what can only be a time."""
    times: frozenset[int] = frozenset()
    """Minutes after midnight. There are two where am or pm was left out."""
    unit: str | None = None
    ordinal: bool = False

    def equals(self, other: "Quantity") -> bool:
        """Either side may leave out a unit, or am or pm, but not contradict it."""
        if self.value is None or other.value is None:
            return bool(self.times & other.times)
        if {self.unit, other.unit} == {"percent", None} and self.value != other.value:
            share, percent = (self.value, other.value) if other.unit else (other.value, self.value)
            return isinstance(share, Fraction) and share < 1 and 100 * share == percent
        if self.unit == other.unit or not (self.unit and other.unit):
            return self.value == other.value
        return self._ratio(other) == 1

    def restates(self, other: "Quantity") -> bool:
        """Whether it is the same amount in another unit, to within rounding: 6.2 miles for 10 km."""
        ratio = self._ratio(other) if self.unit != other.unit else None
        return ratio is not None and abs(ratio - 1) <= _ROUNDING

    def comparable(self, other: "Quantity") -> bool:
        """Whether one could be offered in the other's place."""
        return not (self.unit and other.unit) or self.unit == other.unit or self._ratio(other) is not None

    def _ratio(self, other: "Quantity") -> Fraction | None:
        if isinstance(self.value, Fraction) and isinstance(other.value, Fraction) and other.value:
            for sizes in _SIZES:
                if self.unit in sizes and other.unit in sizes:
                    return self.value * Fraction(sizes[self.unit]) / (other.value * Fraction(sizes[other.unit]))
        return None

    def same_form(self, other: "Quantity") -> bool:
        return (self.value is None, self.ordinal) == (other.value is None, other.ordinal)


_UNITS = {
    "percent": "%|percent|per cent",
    "dollar": r"\$|(?:us )?dollars?|bucks|usd|美元|美金",
    "cent": "cents?|美分",
    "euro": "€|euros?|eur|欧元",
    "pound": "£|pounds?|gbp|lbs?|英镑",
    "yuan": "¥|yuan|rmb|块钱|块|元",
    "yen": "yen|日元",
    "second": "seconds?|secs?|秒钟?",
    "minute": "minutes?|mins?|分钟",
    "hour": "hours?|hrs?|h|个?小时|个?钟头",
    "day": "days?|天",
    "week": "weeks?|个?星期|周",
    "month": "months?|个月",
    "year": "years?|年|岁",
    "kilometre": "kilomet(?:er|re)s?|km|公里|千米",
    "centimetre": "centimet(?:er|re)s?|cm|厘米",
    "millimetre": "millimet(?:er|re)s?|mm|毫米",
    "metre": "met(?:er|re)s?|(?-i:m)(?![/.][a-z])|米",
    "inch": "inch(?:es)?|英寸",
    "foot": "foot|feet|ft|英尺",
    "mile": "miles?|英里",
    "kilogram": "kilo(?:gram)?s?|kg|公斤|千克",
    "milligram": "milligrams?|mg|毫克",
    "microgram": "micrograms?|mcg|[uμ]g|微克",
    "gram": "grams?|(?-i:g)|克",
    "jin": "斤",
    "ounce": "ounces?|oz",
    "teaspoon": "teaspoons?|tsp",
    "tablespoon": "tablespoons?|tbsp",
    **{f"{size}byte": f"{size}bytes?|{size[0]}b" for size in ("kilo", "mega", "giga", "tera")},
    "millilitre": "millilit(?:er|re)s?|ml|毫升",
    "litre": "lit(?:er|re)s?|公升",
    "degree": "degrees?|°|度",
    "point": "points?|分(?!之)",
    # Measure words say nothing that the noun does not.
    "": "times?(?! (?:as|more|less))|[个位名项张条件只本次家台辆份栋种人]",
}
_UNIT = cue("[ -]?(?:" + "|".join(f"({forms})" for forms in _UNITS.values()) + r")(?!(?<=[a-z])[a-z])")
_SUBUNITS = {("dollar", "cent"): 100, ("euro", "cent"): 100, ("hour", "minute"): 60, ("minute", "second"): 60}
_PREFIX = cue(
    r"(?P<sign>(?<![\w%)-])(?<![0-9] )-(?=[$€£¥0-9.])|(?<![0-9] )(?:minus|negative) |负|零下)?"
    r"(?:(?P<unit>[$€£¥])(?P<inner_sign>-)? ?|(?P<percent>百分之)|(?P<ordinal>第) ?)?"
)
_ASKS_FOR_A_UNIT = cue(r"\bhow many\b|\bin(?= [a-z]+s\b)|多少|几")
_HALVES = cue(r"(?P<half>half an?|(?<![0-9一二两三四五六七八九十个点])半)|an?(?= )")
_BELOW_ZERO = cue(r" below (?:zero|freezing)\b")
_HOW_OFTEN = cue(r"(?:(once)|(twice)|(thrice))\b")
_AND = cue(",? and | ?")
_HALF = cue(r"半| and a half\b")
_TENTHS = cue("([一二两三四五六七八九1-9])(?:[毛角]|(?![0-9十百千万个天年]))")

_HALF_DAY = (
    r"(?P<am>a\.m\b\.?|a ?m\b|(?:in the|this|tomorrow) morning)|(?P<night>at night|tonight|midnight)"
    r"|(?P<pm>p\.m\b\.?|p ?m\b|(?:in the|this|tomorrow) (?:afternoon|evening)|noon)"
)
_AFTER_TIME = cue(rf"(?P<oclock> ?o'? ?clock\b)?(?: ?(?:{_HALF_DAY}))?")
_BEFORE_TIME = cue(
    r"(?:(?P<am>凌晨|清晨|早晨|[明今]早|早上|上午)|(?P<midday>中午)|(?P<pm>下午|傍晚)"
    r"|(?P<night>晚上|[今明昨]晚|夜里|夜间|深夜|半夜))的? ?"
)
_NAMED_TIME = cue(r"(noon|midday)\b|(正午)|midnight\b|午夜(?![十零0-9])")
_ON_THE_CLOCK = cue(r"([0-9]{1,2}):([0-5][0-9])(?::00)?(?![0-9]|:[0-9])")
_PAST_OR_TO = cue(
    rf"(?:(?P<half>half)|(?:a )?(?P<quarter>quarter)|(?:{UNDER_100}|[0-9]{{1,2}})(?P<minutes> minutes?)?)"
    r"[ -](?:past|after|(?P<to>to|till|before))[ -]"
)
_CHINESE_HOUR = cue(r"([零一二两三四五六七八九十]{1,3}|[0-9]{1,2}) ?[点时](?![点儿])")
_CHINESE_MINUTES = cue(
    r"钟|整|(?P<half>半)钟?|(?P<before>差)?(?P<quarters>[一三13])刻| ?(?P<count>[0-9]{1,2}(?![0-9])"
    r"|[二三四五]?十[一二三四五六七八九]?|零[一二三四五六七八九]|[一二两三四五六七八九](?=分))分?"
)


def read_quantity(text: str, at: int) -> tuple[Quantity, int, int] | None:
    """The quantity that starts at `at`, where its number ends, and where its unit ends."""
    if time := _time(text, at):
        return time[0], time[1], time[1]
    if match := _HOW_OFTEN.match(text, at):
        return Quantity(Fraction(match.lastindex or 1)), match.end(), match.end()
    if halves := _in_halves(text, at):
        return halves[0], halves[1], halves[1]
    prefix = _PREFIX.match(text, at)
    if not prefix or not (number := read_number(text, prefix.end())):
        return None
    unit, unit_end = _unit(text, number.end)
    if prefix["unit"] or prefix["percent"]:
        unit = "percent" if prefix["percent"] else _unit(prefix["unit"], 0)[0]
    value, end = number.value, number.end
    if isinstance(value, Fraction):
        if unit_end > end and (rest := _remainder(text, unit_end, unit)):
            value, end = value + rest[0], rest[1]
            later_unit, unit_end = _unit(text, end)
            unit = unit or later_unit
        if below := _BELOW_ZERO.match(text, unit_end):
            end = unit_end = below.end()
        if prefix["sign"] or prefix["inner_sign"] or below:
            value = -value
    ordinal = number.ordinal or bool(prefix["ordinal"])
    bare = unit_end == number.end and prefix.end() == at and not ordinal
    clock = _clock(number, text[at : number.end]) if bare else None
    return Quantity(value, _times(*clock) if clock else frozenset(), unit, ordinal), end, unit_end


def _in_halves(text: str, at: int) -> tuple[Quantity, int] | None:
    """ "Half an hour" and "an hour and a half" have a unit and no number."""
    if not (match := _HALVES.match(text, at)):
        return None
    unit, end = _unit(text, match.end())
    if unit and match["half"]:
        return Quantity(Fraction(1, 2), unit=unit), end
    rest = _HALF.match(text, end)
    return (Quantity(Fraction(3, 2), unit=unit), rest.end()) if unit and rest else None


def unit_asked_for(question: str) -> str | None:
    """The "hours" of "For how many hours is it open?"."""
    units = (_unit(question, match.end())[0] for match in _ASKS_FOR_A_UNIT.finditer(question))
    return next((unit for unit in units if any(unit in sizes for sizes in _SIZES)), None)


def _unit(text: str, at: int) -> tuple[str | None, int]:
    match = _UNIT.match(text, at)
    return (list(_UNITS)[(match.lastindex or 1) - 1] or None, match.end()) if match else (None, at)


def _remainder(text: str, at: int, unit: str | None) -> tuple[Fraction, int] | None:
    """What follows the unit in "seven dollars and fifty cents", 七个半 and 七块五."""
    if match := _HALF.match(text, at):
        return Fraction(1, 2), match.end()
    if unit == "yuan" and (match := _TENTHS.match(text, at)):
        return Fraction(_whole(match[1]), 10), match.end()
    if (match := _AND.match(text, at)) and (number := read_number(text, match.end())):
        subunit, end = _unit(text, number.end)
        if (parts := _SUBUNITS.get((unit or "", subunit or ""))) and isinstance(number.value, Fraction):
            return number.value / parts, end
    return None


def _time(text: str, at: int) -> tuple[Quantity, int] | None:
    if match := _NAMED_TIME.match(text, at):
        return Quantity(None, frozenset({_NOON if match.lastindex else 0})), match.end()
    before = _BEFORE_TIME.match(text, at)
    at = before.end() if before else at
    half_day = before.lastgroup if before else None
    if time := _chinese_time(text, at, half_day):
        return time
    offset, at = _offset(text, at)
    if offset and (match := _NAMED_TIME.match(text, at)):
        return Quantity(None, frozenset({((_NOON if match.lastindex else 0) + offset) % 1440})), match.end()
    if colon := _ON_THE_CLOCK.match(text, at):
        clock, end = (int(colon[1]), int(colon[2])), colon.end()
    elif (number := read_number(text, at)) and (read := _clock(number, text[at : number.end], loose=True)):
        clock, end = read, number.end
    else:
        return None
    after = _AFTER_TIME.match(text, end)
    if not after or not (colon or offset or after[0]):
        return None
    if after.lastgroup not in (None, "oclock"):
        half_day = after.lastgroup
    elif colon and colon[1][0] == "0":
        half_day = half_day or "am"
    times = frozenset((time + offset) % 1440 for time in _times(*clock, half_day))
    return (Quantity(None, times), after.end()) if times else None


def _offset(text: str, at: int) -> tuple[int, int]:
    """The minutes of "half past" or "ten to", and where the hour starts."""
    if not (match := _PAST_OR_TO.match(text, at)):
        return 0, at
    minutes = 30 if match["half"] else 15 if match["quarter"] else _whole(match[0])
    if match["to"] and not (match["quarter"] or match["minutes"]):
        # "Nine to five", "10 to 12" and "from ten to five" are ranges.
        spoken = minutes in (5, 10, 20, 25) and not text[at].isdigit()
        if not spoken or text.endswith("from ", 0, at):
            return 0, at
    return -minutes if match["to"] else minutes, match.end()


def _chinese_time(text: str, at: int, half_day: str | None) -> tuple[Quantity, int] | None:
    if not (hour := _CHINESE_HOUR.match(text, at)):
        return None
    minutes, end = 0, hour.end()
    if rest := _CHINESE_MINUTES.match(text, end):
        minutes = 30 if rest["half"] else 15 * _whole(rest["quarters"] or "0") or _whole(rest["count"] or "0")
        end = rest.end()
    times = _times(_whole(hour[1]), minutes, half_day)
    time = Quantity(
        None, frozenset((each - 2 * minutes) % 1440 for each in times) if rest and rest["before"] else times
    )
    decimal = read_number(text, at)
    if decimal and decimal.end > hour.end() and not half_day:
        # 三点五 is 3.5; 九点零五 is 9.05 or five past nine.
        return (replace(time, value=decimal.value), end) if rest and decimal.end <= end else None
    return (time, end) if time.times else None


def _whole(text: str) -> int:
    """The value of a few characters that are known to start with a small number; -1 if it is vague."""
    number = read_number(text, 0)
    return int(number.value) if number and str(number.value).isdigit() else -1


def _clock(number: Number, written: str, *, loose: bool = False) -> tuple[int, int] | None:
    """The hour and minute that a number could be. "930" is one only if `loose`, as before "am"."""
    if match := re.fullmatch(r"([0-9]{1,2})\.([0-9]{2})", written):
        return int(match[1]), int(match[2])
    digits = str(number.value)
    if number.ordinal or not digits.isdigit() or len(digits) > 4:
        return None
    if len(digits) <= 2:
        return int(digits), 0
    return (int(digits[:-2]), int(digits[-2:])) if loose or number.groups or digits[0] == "0" else None


def _times(hour: int, minute: int, half_day: str | None = None) -> frozenset[int]:
    if not (0 <= hour <= 24 and 0 <= minute < 60):
        return frozenset()
    if hour == 0 or hour > 12:
        return frozenset({hour % 24 * 60 + minute})
    morning = hour % 12 * 60 + minute
    if half_day is None:
        return frozenset({morning, morning + _NOON})
    early = {"am": True, "pm": False, "night": hour % 12 < 5, "midday": hour in (10, 11)}[half_day]
    return frozenset({morning if early else morning + _NOON})
