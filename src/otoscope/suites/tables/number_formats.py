"""A spreadsheet's numbers, dates and times as its cells show them.

Excel keeps `007`, `15%` and `9:30` as 7, 0.15 and 0.3958, each with a format. What the author meant is what they saw.
"""

import calendar
import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal

from otoscope.suites.tables.rows import RETYPE, Doubtful, made_a_date

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|AM/PM|General|y+|m+|d+|h+|s+(?:\.0+)?|[0#?][0#?,.]*|.', re.I | re.S)
_DATE_PART = re.compile(r"[ymdhs]|\[(h+|m+|s+)\]", re.I)
_PLAIN = set("$€£¥￥-+/():!^&'~{}<>= ,.%")
_DIGITS = 15
"""Excel keeps no more."""


class _Unknown(Exception):
    """The format has a part that is not followed here."""


def shown(number: float, pattern: str, epoch: datetime.datetime) -> str:
    """
    >>> epoch = datetime.datetime(1899, 12, 30)
    >>> [shown(*cell, epoch) for cell in [(7, "000"), (1.1, "0.00"), (0.15, "0%"), (9.5 / 24, "h:mm")]]
    ['007', '1.10', '15%', '9:30']
    """
    exact = Decimal(f"{number:.{_DIGITS}g}")
    general = f"{exact:f}"
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern):
        sections.append([]) if token == ";" else sections[-1].append(token)
    chosen = 1 if number < 0 and len(sections) > 1 else 0
    tokens = sections[chosen]
    try:
        if not exact.is_finite() or re.search(r"\[[<>=]|\[DBNum", pattern, re.I):
            raise _Unknown
        if any(_DATE_PART.match(token) for token in tokens):
            return _moment(number, tokens, epoch, follows_region=bool(re.match(r"\[\$-(F800|x-sysdate)", pattern)))
        if abs(exact) >= 10**_DIGITS:
            return Doubtful(general, f"has more digits than Excel keeps; {RETYPE}", usable=False)
        return _number(exact, tokens, signed=not chosen)
    except (_Unknown, OverflowError):
        return Doubtful(general, f"has the number format {pattern}, which is not followed; {RETYPE}", usable=False)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return ""
    if token[0] in '"\\':
        return token[1:].removesuffix('"' if token[0] == '"' else "")
    if token in _PLAIN or not token.isascii():
        return token
    raise _Unknown


def _number(exact: Decimal, tokens: list[str], *, signed: bool) -> str:
    slots = [at for at, token in enumerate(tokens) if token[0] in "0#?" or token.lower() in ("general", "@")]
    size = abs(exact) * 100 ** tokens.count("%")
    parts = ["" if at in slots else _literal(token) for at, token in enumerate(tokens)]
    rounded = size
    if len(slots) > 1:
        # A telephone or postal number, such as 000-0000.
        if "/" in tokens or size != int(size) or not all(re.fullmatch("[0#]+", tokens[at]) for at in slots):
            raise _Unknown
        digits = str(int(size))
        for at in reversed(slots):
            cut = 0 if at == slots[0] else max(0, len(digits) - len(tokens[at]))
            digits, parts[at] = digits[:cut], digits[cut:].zfill(tokens[at].count("0"))
    elif not slots or "." in tokens[: slots[0]]:
        raise _Unknown
    elif tokens[slots[0]].lower() in ("general", "@"):
        parts[slots[0]] = f"{size:f}"
    else:
        whole, _, places = tokens[slots[0]].partition(".")
        if whole.endswith(",") or not re.fullmatch("[0#?]{0,30}", places):
            raise _Unknown
        rounded = size.quantize(Decimal(10) ** -len(places), ROUND_HALF_UP, Context(prec=80))
        digits, _, fraction = f"{rounded:f}".partition(".")
        digits = f"{int(digits):,}" if "," in whole else digits.zfill(whole.count("0"))
        fraction = fraction.rstrip("0").ljust(places.count("0"), "0")
        parts[slots[0]] = digits + (f".{fraction}" if fraction else "")
    text = ("-" if signed and exact < 0 else "") + "".join(parts).strip()
    if rounded != size:
        return Doubtful(text, f"is read as it is shown, {text}, but holds {exact:f}; show the digits that count")
    return text


def _moment(days: float, tokens: list[str], epoch: datetime.datetime, *, follows_region: bool) -> str:
    if days < 0:
        raise _Unknown
    places = max((len(token.partition(".")[2]) for token in tokens if token[0] in "sS"), default=0)
    seconds = round(days * 86400, min(places, 3))
    # Excel counts a 29 February 1900.
    moment = epoch + datetime.timedelta(days=int(epoch.year < 1900 and 1 <= days < 60), seconds=seconds)
    codes = [(at, token.lower()) for at, token in enumerate(tokens) if _DATE_PART.match(token)]
    twelve = any(token.upper() == "AM/PM" for token in tokens)
    parts, kinds = dict.fromkeys(range(len(tokens)), ""), set()
    for position, (at, code) in enumerate(codes):
        letter, width = code.lstrip("[")[0], len(code.strip("[]").partition(".")[0])
        before, after = (
            codes[near][1].lstrip("[")[0] if 0 <= near < len(codes) else "" for near in (position - 1, position + 1)
        )
        kind = "minute" if letter == "m" and width < 3 and (before == "h" or after == "s" or code[0] == "[") else letter
        kinds.add(kind)
        if code[0] == "[":
            parts[at] = str(int(seconds // {"h": 3600, "minute": 60}.get(kind, 1))).zfill(width)
        elif kind in "md" and width > 2:
            name = calendar.month_name[moment.month] if kind == "m" else calendar.day_name[moment.weekday()]
            parts[at] = name[:3] if width == 3 else name
        elif kind == "y":
            parts[at] = str(moment.year)[0 if width > 2 else 2 :]
        else:
            hour = (moment.hour - 1) % 12 + 1 if twelve else moment.hour
            value = {"m": moment.month, "d": moment.day, "h": hour, "minute": moment.minute, "s": moment.second}[kind]
            parts[at] = str(value).zfill(width) + (f".{moment.microsecond:06d}"[: places + 1] if "." in code else "")
    for at, token in enumerate(tokens):
        if not parts[at]:
            parts[at] = ("PM" if moment.hour >= 12 else "AM") if token.upper() == "AM/PM" else _literal(token)
    text = "".join(parts.values()).strip()
    if follows_region or "".join(tokens) in ("mm-dd-yy", "m/d/yy h:mm"):
        text = moment.isoformat(" ", "minutes").removesuffix(" 00:00")
        return Doubtful(
            text, f"is a date that each region shows differently, and is read as {text}; to change that, {RETYPE}"
        )
    if kinds == {"m", "d"} or "".join(tokens).replace("\\", "") == "mmm-yy":
        # Nothing chooses a month's full name unasked.
        return text if "mmmm" in tokens else made_a_date(text)
    if "".join(tokens) == "[h]:mm:ss" and seconds >= 86400 and not moment.second:
        return Doubtful(text, f"is {text}, which Excel also makes of {text[:-3]}; {RETYPE}", usable=False)
    if kinds == {"minute", "s"} and codes[0][1][0] != "[" and seconds >= 3600:
        return Doubtful(text, f"shows {text} but holds hours too; {RETYPE}", usable=False)
    return text
