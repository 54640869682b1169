"""How a reply spells a time in a recording, and an interval."""

import re

from otoscope.core.span import Span
from otoscope.scoring.text.normalise import cue

GAP = r"[ \t]{0,3}+"
WIDE = r"\s{0,40}+"
_NUMBER = r"\d{1,7}+(?:\.\d{1,20}+)?+(?:e-\d\d)?+"
_HOURS, _MINUTES = "(?:hours?|hrs?|h|小时)(?![a-z])", "(?:minutes?|mins?|m|分钟?)(?![a-z])"
_SECONDS = "(?:milliseconds?|ms|毫秒|seconds?|secs?|s|秒钟?)(?![a-z])"
# A comma is SubRip's decimal point only before exactly three digits; otherwise it parts two times.
_CLOCK = r"\d{1,3}+(?:[:：]\d\d){1,2}+(?:\.\d{1,20}+|,\d{3}(?![\d:]|\.\d))?+(?!\d)" + f"(?:{GAP}{_SECONDS})?+"
_UNITS = (
    f"(?:{_NUMBER}{GAP}{_HOURS}{GAP})?{_NUMBER}{GAP}{_MINUTES}(?:{GAP}{_NUMBER}{GAP}{_SECONDS}|{_NUMBER})?+"
    f"|{_NUMBER}{GAP}{_SECONDS}"
)
_TIME = f"(?>{_CLOCK}|{_UNITS}|{_NUMBER})"
_BEGINS = r"(?<![\w:$.])|(?<=\D[:.])"
_ENDS = rf"(?!\w|[:.]\d|{GAP}(?:[ap]\.?m\b|o'clock|[点%]))"
_OPEN, CLOSE = r"[\[(（【]", r"[\])）】]"
_TO = r"(?:-{1,2}>|-{1,2}|[–—−－]{1,2}|[~～→]|to|until|till|through|到第?|至第?)"
START_KEY, END_KEY = "(?:start|begin|from|onset|开始)[a-z_时间]{0,8}", "(?:end|stop|to|offset|结束)[a-z_时间]{0,8}"
_VALUE = r"""["']?+([^"',{}\[\]\n]{0,40}+(?:,\d{3}(?=["']))?+)["']?+"""

RANGE = cue(
    rf"""(?P<pair>(?:{_OPEN}{WIDE}["']?+|["'])({_TIME})["']?+{WIDE}[,，]{WIDE}["']?+({_TIME})"""
    rf"""(?:["']?+{WIDE}{CLOSE}|(?<!["'])["'](?<![,\s]["'])))"""
    rf"""|["']?\b{START_KEY}["']?{GAP}[:=：]{GAP}{_VALUE},?{WIDE}["']?{END_KEY}["']?{GAP}[:=：]{GAP}{_VALUE}(?!\Z)"""
    rf"|\bbetween ({_TIME}) and ({_TIME}){_ENDS}"
    rf"|(?:\b(?:from|at) |[从在]?第|[从在@] ?|{_BEGINS})(?<!\d)(?<![\[(]-)({_TIME}){GAP}{_TO}{GAP}({_TIME}){_ENDS}"
)
BROKEN = cue(
    rf"(?:{_BEGINS})(?:(?:\d{{1,3}}+[:：]\d|mm:ss)[\w:：.]{{0,20}}+|{_NUMBER}{GAP}{_SECONDS}){_ENDS}"
    rf"(?:{GAP}{_TO}{GAP}[\w:：.?]{{0,20}}+)?+|\[(?:[\d-]|mm:ss)[^\[\]\n]{{0,40}}+(?:\]|\Z)"
)
BRACKETED_CLOCK = cue(r"\[(?:\d{1,3}:\d\d|mm:ss)(?![ \d]{0,2}[ap]\.?m)[^\[\]\n]{0,30}+(?:\]|\Z)")
_IS_TIME, _IS_NUMBER = cue(_TIME), cue(_NUMBER)
_AMOUNT = cue(f"({_NUMBER}){GAP}(?:({_HOURS})|({_MINUTES})|(milliseconds?|ms|毫秒))?")


def ends_of(match: re.Match[str]) -> tuple[str, str]:
    start, end = (group.strip() for group in match.groups()[1:] if group is not None)
    return start, end


def span_of(match: re.Match[str]) -> Span | None:
    return between(*ends_of(match))


def between(first: str, last: str) -> Span | None:
    if _IS_NUMBER.fullmatch(first) and _IS_TIME.fullmatch(last) and len(_AMOUNT.findall(last)) == 1:
        first += _IS_NUMBER.sub("", last)  # "1-2 min" names its unit once.
    start, end = _seconds(first), _seconds(last)
    return Span(start, end) if start is not None and end is not None and start < end else None


def _seconds(time: str) -> float | None:
    if not _IS_TIME.fullmatch(time):
        return None
    if ":" in time or "：" in time:
        parts = [float(part) for part in _IS_NUMBER.findall(time.replace(",", "."))]
        return sum(part * 60**place for place, part in enumerate(reversed(parts))) if max(parts[1:]) < 60 else None
    return sum(
        float(number) / 1000 if milli else float(number) * (3600 if hours else 60 if minutes else 1)
        for number, hours, minutes, milli in _AMOUNT.findall(time)
    )


def is_surely_time(match: re.Match[str]) -> bool:
    """Whether it needs no label: "3-5" and "3-5 minutes" are more often answers."""
    in_json = match[0].startswith(("[", '"')) and not (match["pair"] and match[0][0] == '"')
    return in_json or bool(re.search("[:：秒]|[\\d ]s", "".join(ends_of(match)), re.I))


# Intervals in markup.

_PAIR = rf"{WIDE}({_TIME}){GAP}(?:[,，]|{_TO}){GAP}({_TIME}){WIDE}"
_MARKED = rf"(?:<\|?|<t(?:ime)?(?:stamp)?>|\[|\*\*)({_TIME})(?:\|?>|</t(?:ime)?(?:stamp)?>|\]|\*\*)"
_IN_MARKUP = cue(
    rf"<\|({_TIME})\|>(?P<words>[^<\n]{{0,500}}+)<\|({_TIME})\|>"
    rf"|<({_TIME})>{GAP}<({_TIME})>|{_MARKED}{GAP}{_TO}{GAP}{_MARKED}"
    rf"|<{START_KEY}>{WIDE}({_TIME}){WIDE}</\w{{1,16}}>{WIDE}<{END_KEY}>{WIDE}({_TIME}){WIDE}</\w{{1,16}}>"
    rf"""|\b{START_KEY}=["']({_TIME})["'] {END_KEY}=["']({_TIME})["']"""
    rf"|<{_PAIR}>|(?<!boxed)\{{{_PAIR}\}}|\[{GAP}({_NUMBER}){GAP}{_TO}{GAP}({_NUMBER}){GAP}\]"
)
_LIST = cue(
    rf"<(?P<tag>glue|clue|time|times|time_?range|grounding|location)>[\[( ]{{0,4}}"
    rf"(?:{_PAIR}[\[\](),; ]{{0,8}}){{1,50}}+"
    rf"</(?P=tag)>|\[(?:{WIDE}\({_PAIR}\),?){{1,50}}+{WIDE}\]"
)
_IS_PAIR = cue(_PAIR)
_MILLISECONDS = cue(rf"""(["'](?:{START_KEY}|{END_KEY})(?:_ms|(?-i:Ms))["']{GAP}:{GAP})({_NUMBER})""")
_DURATION = cue(
    rf"""(["']{START_KEY}["']{GAP}:{GAP}["']?({_TIME})["']?,{WIDE})["']duration["']{GAP}:{GAP}["']?({_TIME})["']?"""
    r"(?=\s*\})"
)


def in_brackets(text: str) -> str:
    """With each interval that tags or special tokens hold written as `[start, end]`, which needs no label.

    >>> in_brackets("<|4.00|>a bell<|8.00|> <glue>[(12, 18.5)]</glue>")
    'a bell[4.00, 8.00] [12, 18.5]'
    """

    def pair(match: re.Match[str]) -> str:
        start, *words, end = (group for group in match.groups() if group is not None)
        return f"{''.join(words)}[{start}, {end}]"

    def with_end(match: re.Match[str]) -> str:
        span = _lasting(match[2], match[3])
        return f'{match[1]}"end": {span.end}' if span else match[0]

    text = _LIST.sub(lambda listed: " ".join(map(pair, _IS_PAIR.finditer(listed[0]))), text)
    return _DURATION.sub(with_end, _MILLISECONDS.sub(r'\1"\2 ms"', _IN_MARKUP.sub(pair, text)))


def _lasting(first: str, duration: str) -> Span | None:
    start, seconds = _seconds(first), _seconds(duration)
    return Span(start, start + seconds) if start is not None and seconds else None


# Intervals in a sentence.

_ABOUT = r"(?:(?:at|from|is|around|about|approximately|roughly|near|the|second|time|于|在|到|是|为|约|大约|第|时间)"
_ABOUT += r"|[ :：=*~_]){0,12}+"
_MOMENT = rf"({_TIME})(?:-second)?+{_ENDS}(?: mark)?+"
_THEN = r"[^\d]{0,60}?"
DESCRIBED = cue(
    rf"(?:\b(?:start(?:s|ed|ing)?|beg[iau]n(?:s|ning)?|onset)|开始|起始){_ABOUT}{_MOMENT}{_THEN}"
    rf"(?:\b(?:end(?:s|ed|ing)?|stop(?:s|ped|ping)?|finish(?:es|ed|ing)?|offset|until|till|through|to)|结束|停止|持续到)"
    rf"{_ABOUT}{_MOMENT}"
    rf"|(?:\b(?:from|between)|从|在){_ABOUT}{_MOMENT}(?:开始|处)?[ ,，]{{0,2}}(?:{_TO}|and|和|(?:一直)?(?:持续)?到)"
    rf"{_ABOUT}{_MOMENT}(?:结束|之间)?"
    rf"|\b(?:start(?:s|ed|ing)?|beg[iau]n(?:s|ning)?|at){_ABOUT}{_MOMENT}[ ,]{{0,2}}(?:and )?"
    rf"(?P<lasts>last(?:s|ed|ing)?(?: for)?|for|duration){_ABOUT}{_MOMENT}"
    rf"""|(?:\btime["'*]{{0,2}}: ?["'*]{{0,2}}|\((?={_TIME},)|(?:{_BEGINS})(?=\d{{1,7}}\.\d)){_PAIR}(?:\)|{_ENDS})"""
)
"""Shapes that an answer may have too, such as "starts at 9:30 and ends at 10:30"."""


def described_span(match: re.Match[str]) -> Span | None:
    first, *_, last = (group for group in match.groups() if group is not None)
    return _lasting(first, last) if match["lasts"] else between(first, last)


def names_seconds(match: re.Match[str]) -> bool:
    """Whether a described interval is plainly no time of day and no other quantity."""
    return bool(re.search(r"\d ?-?s|秒|second \d|(?<![\d:])00?[:：]\d", match[0], re.I))


def may_be_time(match: re.Match[str], *, after_answer: bool) -> bool:
    """A range such as "from 3 to 5" or "1.5-2.5 million" is none, and nor is an opening "it starts at 9"."""
    shaped = re.search(r"\d\.\d|[:：(]", match[0]) or (after_answer and re.match("start|beg", match[0], re.I))
    return bool(shaped) and not re.match(r" ?[^\W\d]", match.string[match.end() : match.end() + 2])
