"""What a question points at: a time, a speaker by order of appearance, or another option."""

import re
from collections.abc import Callable

from otoscope.core.item import Item
from otoscope.core.span import Span

Clock = Callable[[Span], str]
"""Writes a turn's times."""

_SECONDS = re.compile(
    r"\d\s*-?\s*(s|secs?|seconds?|ms|milliseconds?)\b|\bseconds?\s+\d|[\d一二两三四五六七八九十]\s*毫?秒", re.I
)
_MINUTES = re.compile(
    r"(?<![\d:])\d{1,2}[:：]\d\d(?!\d|\s*[ap]\.?m\b)|\b(\d+|one|two|three|four|five)[ -]minutes? (in|into|mark)\b"
    r"|\b(first|second|third|last|final) (\w+ )?(minutes?|seconds)\b|\btimestamp|\d\s*分\s*\d+|第.{1,3}分钟|时间戳",
    re.I,
)
_MOMENT = re.compile(r"(?<![\d.:])(?:(\d{1,2})[:：]|(?=\d{2,4}s\b))(\d{2,4})")
_ORDINAL = r"(first|second|third|fourth|fifth|sixth|last|final|next|previous|\d+(st|nd|rd|th))"
_PERSON = r"(speaker|person|voice|talker|man|woman|caller|customer|participant|one to|to speak)"
_SPEAKER_ORDER = re.compile(
    rf"\b{_ORDINAL}([ -](male|female|new|appearing))? {_PERSON}|\bspeaker (number )?(\d|one|two|three|four)\b"
    rf"|\b(speaks?|spoke|speaking|talks?|talked|heard|appears?|appeared) {_ORDINAL}\b|order of (appearance|speaking)"
    r"|(第\s*[\d一二三四五六七八九十]+|最后一?)\s*[位个名].{0,4}?(说话|发言|讲话|出现|开口|出场|人|声音)"
    r"|说话人\s*[\d一二三四五六]|最?[先后](说话|发言|开口)|(出场|发言|说话|出现)的?(先后)?顺序",
    re.I,
)
_OTHER_OPTIONS = re.compile(
    r"(?i:of the above|both of these)|\b[A-H] (and|or|nor) [A-H]\b|以上|上述|[A-H]\s*[和与或]\s*[A-H]"
)


def _in_seconds(span: Span) -> str:
    return f"{span.start:.1f}-{span.end:.1f} s"


def clock_in(item: Item, seconds: float | None = None) -> Clock | None:
    """The way in which the item writes times of the recording; `None` if it refers to none.

    What would lie past the recording's `seconds` is a time of day or a decade.
    """

    def within(match: re.Match[str]) -> str:
        past = seconds is not None and 60 * int(match[1] or 0) + int(match[2]) > seconds + 1
        return "" if past else match[0]

    text = _MOMENT.sub(within, "\n".join([item.question, *item.options]))
    if _MINUTES.search(text):
        return str
    return _in_seconds if _SECONDS.search(text) or item.tags.get("scheme") == "time_index" else None


def depends_on_speaker_order(item: Item) -> bool:
    """By its wording or scheme, unless the tag `speaker_order` says."""
    if stated := item.tags.get("speaker_order"):
        return stated.lower() in ("true", "yes", "1")
    return item.tags.get("scheme") == "speaker_index" or bool(
        _SPEAKER_ORDER.search("\n".join([item.question, *item.options]))
    )


def refers_to_options(item: Item) -> bool:
    """Whether an option such as "A and B" or "none of the above" holds only in the given order."""
    return any(_OTHER_OPTIONS.search(option) for option in item.options)
