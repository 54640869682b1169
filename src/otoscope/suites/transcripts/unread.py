"""Speakers and times that a file has under keys which are not read."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from otoscope.core.transcript import Turn
from otoscope.suites.cells import is_blank
from otoscope.suites.transcripts.entries import TEXT_KEYS, Entry, plain_key

_SPEAKER = re.compile(
    r"(?:\w+_)?(?:speaker|spkr?|talker|participant|sprecher|locuteur|hablante|話者|角色)s?"
    r"(?:_?(?:ids?|idx|index|no|num|number|labels?|names?|display_name|tag|code))?|who|role"
)
_COUNT = re.compile(r"(?:num|n|min|max|number_of)_")
_TIME = re.compile(
    r"(?:\w+_)?(?:start|begin|onset|offsets?|timestamps?|time_stamps?|timecode)(?:_?(?!char|ind|idx|byte)[a-z]+)*|"
    r"time(?:_ms)?|times|t0?|ts|tc|xmin|from|(?:开始|起始)?时间"
)
_END = re.compile(r"(?:\w+_)?(?:end|finish|stop)(?:s|ed)?(?:_(?:at|time|ts))?|t1|xmax|to|结束时间")
_NOT_SPEAKERS = re.compile(
    r"lang|emotion|sentiment|type|gender|age|accent|act|event|paralinguistics|words_by|status|topic|intent|cut|final"
)


def require_all_read(document: Any, turns: Sequence[Turn]) -> None:
    """Raises `ValueError` where the turns lack speakers or times, and a key plainly holds them."""
    lacking = [
        (pattern, what, remedy)
        for pattern, what, remedy, read in (
            (_SPEAKER, "speakers", "speaker", any(turn.speaker for turn in turns)),
            (_TIME, "times", "start, in seconds", any(turn.span for turn in turns)),
            (_END, "times", "end, in seconds", any(turn.span and turn.span.end < float("inf") for turn in turns)),
        )
        if not read
    ]
    for key in _keys_in_lists(document) if lacking and turns else ():
        for pattern, what, remedy in lacking:
            if pattern.fullmatch(plain_key(key)) and not _COUNT.match(plain_key(key)):
                raise ValueError(
                    f"has {what} under '{key}', where they are not read; give each turn a field named {remedy}, "
                    f"or remove '{key}'"
                )


def _keys_in_lists(document: Any) -> Iterator[str]:
    """Those that have a value. What stands outside every list is about the whole file, such as its date."""
    seen, pending = set(), [(document, False)]
    while pending:
        value, listed = pending.pop()
        if isinstance(value, list):
            pending += [(each, True) for each in value if isinstance(each, dict | list)]
        elif isinstance(value, dict):
            for key, each in value.items():
                if isinstance(each, dict | list):
                    pending.append((each, listed))
                given = not (is_blank(each) or isinstance(each, bool) or each in ("?", {}))
                if given and key not in seen and (listed or isinstance(each, list)):
                    seen.add(key)
                    yield str(key)


def doubts(entries: Sequence[Entry], turns: Sequence[Turn]) -> Iterator[str]:
    """Fields whose names say nothing, but whose values vary as speakers or times do."""
    named, timed = any(turn.speaker for turn in turns), any(turn.span for turn in turns)
    for key in entries[0].values if len(entries) > 1 and not (named and timed) else ():
        values = [entry.values.get(key) for entry in entries]
        if key in TEXT_KEYS or not all(isinstance(value, str | int | float) for value in values):
            continue
        texts = [str(value) for value in values]
        if all(re.fullmatch(r"\d+[.:][\d.:,]+", text) for text in texts):
            numbers = [[float(part or 0) for part in re.findall(r"\d+\.?\d*", text)] for text in texts]
            if not timed and numbers == sorted(numbers) and numbers[0] != numbers[-1] and key != "duration":
                yield f"is read without times; if '{key}' holds them, rename it to start"
        elif not named and not _NOT_SPEAKERS.search(key) and not re.search(r"\d{3}|\d\.\d|True|False", " ".join(texts)):
            recur = 1 < len(set(texts)) < len(texts) and not re.match("start|end|begin|duration|offset|seek", key)
            if recur or (len(set(texts)) == len(texts) and all(re.fullmatch(r"[^\W\d]+( \w+)?", t) for t in texts)):
                yield f"is read without speakers; if '{key}' names them, rename it to speaker"
