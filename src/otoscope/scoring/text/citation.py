"""Parting a reply into its answer and the intervals that it cites.

Patterns rather than a JSON parser, as replies are cut off, single-quoted or set in prose. Every repeat in them is
bounded or anchored, so that a model stuck in a loop costs linear time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from otoscope.core.item import Evidence
from otoscope.core.span import Span
from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.thinking import without_thinking
from otoscope.scoring.text.timestamps import (
    BRACKETED_CLOCK,
    BROKEN,
    CLOSE,
    DESCRIBED,
    END_KEY,
    GAP,
    RANGE,
    START_KEY,
    WIDE,
    between,
    described_span,
    ends_of,
    in_brackets,
    is_surely_time,
    may_be_time,
    names_seconds,
    span_of,
)

Modality = Literal["audio", "video", "both"]

_SLACK = 1.0
"""Seconds by which an interval may pass the end, since mm:ss is rounded."""
_STRETCH = 8192
"""Characters. More than any pattern here spans, and than any sound reply repeats."""


@dataclass(frozen=True, slots=True)
class Citation:
    answer: str
    """The reply without its thinking, its intervals and their labels."""
    evidence: Evidence
    bad: int
    """Intervals that were malformed, empty or reversed, or passed the end of the recording."""


@dataclass(frozen=True, slots=True)
class _Interval:
    span: Span | None
    """`None` where it is malformed, empty or reversed."""
    modality: Modality | None


def read_citation(text: str, seconds: float | None = None, *, default: Modality = "audio") -> Citation:
    """`seconds` is the recording's length. Intervals that name no modality are `default`'s.

    >>> read_citation("9:30 am\\nAudio: 00:04-00:08, 00:40-00:30")
    Citation(answer='9:30 am', evidence=Evidence(audio=(Span(start=4.0, end=8.0),), video=()), bad=1)
    """
    reader = _Reader(in_brackets(_without_loops(without_thinking(text).replace("\r\n", "\n"))))
    reader.read_labelled()
    reader.read_unlabelled(default)
    spans: dict[str, dict[Span, None]] = {"audio": {}, "video": {}}
    bad = 0
    for interval in reader.intervals:
        span = interval.span
        if span is None:
            bad += 1
        elif seconds is not None and span.end > seconds + _SLACK:
            bad += 1
            span = Span(span.start, seconds) if span.start < seconds else None
        if span:
            for modality in _each(interval.modality or default):
                spans[modality][span] = None
    return Citation(reader.answer(), Evidence(tuple(spans["audio"]), tuple(spans["video"])), bad)


def _without_loops(text: str) -> str:
    """A long stretch that only repeats itself cites nothing new, so most of its rounds are left out."""
    kept, position = [], 0
    while position < len(text):
        start, position = position, position + _STRETCH
        period = text.find(text[start:position], start + 1, start + 32 * _STRETCH) - start
        if period <= 0:
            kept.append(text[start:position])
            continue
        end = position + period
        while end < len(text) and text[end : end + _STRETCH] == text[end - period : end - period + _STRETCH]:
            end += _STRETCH
        rounds = max(0, (end - start - _STRETCH) // period - 1)
        kept.append(text[start : end - rounds * period])
        position = end
    return "".join(kept)


def _each(modality: Modality) -> tuple[str, ...]:
    return ("audio", "video") if modality == "both" else (modality,)


_AUDIO, _VIDEO = "audio|auditory|sound|音频|声音|听觉|语音", "video|visual|picture|视频|画面|视觉"
_KIND = "evidences?|intervals?|timestamps?|time[_ ]?ranges?|spans?|segments?|证据|依据|时间段|时间戳|区间|片段"
_MODALITY = f"(?:{_AUDIO}|{_VIDEO})(?:(?: and |[ _/&+和与-]{{0,3}})(?:{_AUDIO}|{_VIDEO}))?|音视频"
_NAME = (
    rf"(?<![a-z])(?:(?:{_MODALITY})(?:[ _.-]?(?:{_KIND})){{0,2}}"
    rf"|(?:{_KIND})(?:[ _.](?:{_KIND}))?(?:[ _.(（]{{1,2}}(?:{_MODALITY})[)）]?)?)"
)
_ANSWER = r"""(?<![a-z])(?:answer|choice|答案)(?:["'*]{0,2} ?[:：]| is\b:?|[是为][:：]?)|<answer>"""
_LABEL = cue(
    rf"""(?P<answer>{_ANSWER})|(?P<key>["']{_NAME}["']{GAP}:){WIDE}|[*<]{{0,2}}(?P<article>\bthe |根据)?{_NAME}"""
    rf"(?:(?P<colon>\*{{0,2}} ?[:：]\*{{0,2}}|(?<=[^\n]{{2}})\*{{0,2}}(?=\n[-*• ]{{0,4}}[\[\d])|>)"
    rf"|(?:,|，| \|| is| at| from| in|[中里的在从为是]){{0,3}}{GAP}(?=[\[(（第]?\d|between ))"
)
_LABEL_AFTER = cue(rf"{CLOSE}?{GAP}(?:[(（\[]{_NAME}[)）\]]|</{_NAME}>|(?:in|of) the {_NAME})")
_IS_AUDIO, _IS_VIDEO = cue(f"{_AUDIO}|音视频"), cue(_VIDEO)
_NOTHING = cue(r"(?:none|null|n/a|unknown|not applicable|无|没有)(?![^\W\d])(?=[ \t*]{0,3}(?:[.,;。，；\n]|\Z))|\[ ?\]")
_JOINT = cue(r"(?:[\s,;.，；、。*•`&|)\]）】]|-(?= )|and\b|和|及|\d\d?[.)] (?=[\[\d])){0,60}+")
_OPENERS = cue(r"[\[(（【 ]{0,3}")
_NEXT_LINE_LISTS = cue(r"\s{1,40}+(?:[-*•] |\d\d?[.)] )?[\[(*]{0,2}\d")
_HEADING = cue(rf"({_NAME})\*{{0,2}}[:：][^\n:：]*\Z")
_SENTENCE_BREAK = re.compile(r"[.!?]\s|[。！？]|\S ?\n")
_STRING = r""""(?:[^"\\\n]|\\.){0,2000}+"?"""
_UNBRACKETED = re.compile(r"'[^'\n]{0,2000}'|[\w.]{1,30}")
_JSON_TOKEN = re.compile(rf"{_STRING}|[\[\]{{}}]")
_FIELD = cue(
    rf"""["'](\w{{1,30}}|[^\0-\x7f]{{1,8}})["']{GAP}:{WIDE}({_STRING}|'[^'\n]{{0,2000}}+'|[\w.]{{1,30}}+|\[\])?"""
)
_IS_START, _IS_END = cue(START_KEY), cue(END_KEY)
_TIME_KEY = cue(f"time|range|时间|{_KIND}|^(?:{START_KEY}|{END_KEY})$")
_ANSWER_VALUE = cue(rf"""[ *]{{0,4}}(?:{_STRING}|\[[^\]\n]{{0,200}}\](?=,|\s*\}}))?""")


def _modality(label: str) -> Modality | None:
    audio, video = _IS_AUDIO.search(label), _IS_VIDEO.search(label)
    return "both" if audio and video else "audio" if audio else "video" if video else None


def _json_end(text: str, start: int, limit: int) -> int:
    """Where the value at `start` closes, or `limit` if it never does."""
    depth = 0
    for token in _JSON_TOKEN.finditer(text, start, limit):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth <= 0:
            return token.end()
    return limit


def _json_intervals(value: str, modality: Modality | None) -> Iterator[_Interval]:
    for entry in re.split(r"(?=\{)|(?<=\})", value):
        fields = _FIELD.findall(entry)
        named = next((_modality(text) for key, text in fields if key.lower() in ("type", "modality", "source")), None)
        ends = [text.strip("\"'") for is_key in (_IS_START, _IS_END) for key, text in fields if is_key.fullmatch(key)]
        if len(ends) == 2 and entry.endswith("}"):
            yield _Interval(between(*ends), named or modality)
            continue
        # A description may mention any time at all.
        times = _FIELD.sub(lambda field: field[0] if _TIME_KEY.search(field[1]) or not field[2] else "", entry)
        found = [span_of(match) for match in RANGE.finditer(times)]
        rest = RANGE.sub(lambda match: '"\0"' if match["pair"] else "\0", times)
        leaves = re.split(r"""[\[\]{}"]""", re.sub(r"""["']\w{1,30}["'] ?:""", '"', rest))
        broken = sum("\0" not in leaf and _says_something(leaf) for leaf in leaves)
        if fields and not found and not entry.rstrip().endswith(("[", ":")):
            broken = 1
        yield from (_Interval(span, named or modality) for span in [*found, *[None] * broken])


def _says_something(leaf: str) -> bool:
    return any(char.isalnum() for char in leaf) and not _NOTHING.match(leaf.strip(" \n\t,'"))


class _Reader:
    def __init__(self, text: str) -> None:
        self.intervals: list[_Interval] = []
        self._text = text
        self._cuts: list[tuple[int, int]] = []
        self._answers: list[tuple[int, int]] = []
        self._labelled: set[Modality | None] = set()

    def read_labelled(self) -> None:
        labels = list(_LABEL.finditer(self._text))
        # Only a key ends a JSON value, whose descriptions may hold any words.
        key_limits, limit = [], len(self._text)
        for label in reversed(labels):
            key_limits.append(limit)
            if (label["key"] and _modality(label["key"])) or (label["answer"] and re.search("[\"']", label[0])):
                limit = label.start() - bool(label["answer"])
        position = 0
        for at, label in enumerate(labels):
            if label.start() < position:
                continue
            if label["answer"]:
                position = _skip(_ANSWER_VALUE, self._text, label.end())
                self._answers.append((label.end(), position))
            elif label["key"]:
                position = self._read_json(label, key_limits[-1 - at])
            else:
                self._read_prose(label, labels[at + 1].start() if at + 1 < len(labels) else len(self._text))

    def _read_json(self, label: re.Match[str], limit: int) -> int:
        start = end = label.end()
        if self._text.startswith(("[", "{", '"'), start):
            end = max(start, _json_end(self._text, start, limit))
        elif value := _UNBRACKETED.match(self._text, start):
            end = value.end()
        modality = _modality(label["key"])
        if not modality and self._text.startswith('"', start) and _modality(self._text[start:end]):
            # Prose with labels of its own.
            self._cuts.append(label.span())
            return start
        found = list(_json_intervals(self._text[start:end], modality))
        if modality or found:
            self._labelled.add(modality)
        self.intervals += found
        self._cuts.append((label.start(), end))
        return end

    def _read_prose(self, label: re.Match[str], limit: int) -> None:
        """A label governs the intervals that follow it, then the rest of its line and any list below."""
        text, modality, cuts = self._text, _modality(label[0]), len(self._cuts)
        heading = label["colon"] is not None and not label["article"]
        listed = text[label.end() : label.end() + 4].lstrip(" ").startswith("\n")
        position = self._read_chain(label.end(), limit, modality, heading, listed)
        while heading and position < limit:
            line_end = text.find("\n", position, limit)
            line_end = limit if line_end < 0 else line_end
            for match in RANGE.finditer(text, position, line_end):
                if is_surely_time(match):
                    self._take(match, _Interval(span_of(match), modality))
            if not _NEXT_LINE_LISTS.match(text, line_end, limit):
                break
            position = max(self._read_chain(line_end, limit, modality, heading, listed), line_end + 1)
        if len(self._cuts) > cuts:
            self._cuts.append(label.span())
            if heading:
                self._labelled.add(modality)

    def _read_chain(self, position: int, limit: int, modality: Modality | None, heading: bool, listed: bool) -> int:
        """Intervals with only punctuation between them. Under a heading, bare numbers and broken ones count too."""
        text, first = self._text, position
        while True:
            start = _skip(_JOINT, text, position, limit)
            inside = range(start, _skip(_OPENERS, text, start, limit) + 1)
            # A line that is not a list's may be the answer, even if that is a time.
            sure = heading and (listed or not text[position:start].endswith("\n"))
            match = next(filter(None, (RANGE.match(text, at, limit) for at in inside)), None)
            if match and (sure or is_surely_time(match)):
                interval: _Interval | None = _Interval(span_of(match), modality)
            elif heading and position == first and (match := _NOTHING.match(text, start, limit)):
                interval = None
            elif sure and (match := next(filter(None, (BROKEN.match(text, at, limit) for at in inside)), None)):
                interval = _Interval(None, modality)
            else:
                return position
            self._cuts.append((position, match.start()))
            position = self._take(match, interval)

    def _take(self, match: re.Match[str], interval: _Interval | None) -> int:
        end = match.end()
        if interval and (after := _LABEL_AFTER.match(self._text, end)):
            interval, end = replace(interval, modality=_modality(after[0]) or interval.modality), after.end()
        if interval:
            self.intervals.append(interval)
        self._cuts.append((match.start(), end))
        return end

    def read_unlabelled(self, default: Modality) -> None:
        """They are cited only for a modality that has no heading: beside one, they are part of the explanation."""
        headed = {each for modality in self._labelled for each in _each(modality or default)}
        unheaded = [each for each in _each(default) if each not in headed]
        modality = default if len(unheaded) == len(_each(default)) else _modality("".join(unheaded))
        cited = {_rounded(interval.span) for interval in self.intervals}
        rest = self._without([*self._cuts, *self._answers], blank=True)
        declared = {end for _, end in self._answers}
        matches = [match for match in RANGE.finditer(rest) if is_surely_time(match)]
        # What follows "Answer:", or is all that the reply says beside its evidence, is the answer.
        alone = bool(self._labelled) and len(matches) == 1 and not _says_something(rest.replace(matches[0][0], ""))
        for match in matches:
            if alone or match.start() in declared:
                continue
            span = span_of(match)
            if modality or _LABEL_AFTER.match(rest, match.end()):
                self._take(match, _Interval(span, modality))
            elif match["pair"] or _rounded(span) in cited or re.match("00?[:：]", ends_of(match)[0]):
                self._take(match, None)
        for match in BRACKETED_CLOCK.finditer(RANGE.sub(lambda match: " " * len(match[0]), rest)):
            self._take(match, _Interval(None, modality) if modality else None)
        if modality:
            self._read_described(modality)

    def _read_described(self, default: Modality) -> None:
        """They may be the answer as well, so they leave it only where they are in seconds and follow a sentence."""
        rest, cited = self._without([*self._cuts, *self._answers], blank=True), bool(self.intervals)
        first_break = _SENTENCE_BREAK.search(rest)
        for match in DESCRIBED.finditer(rest):
            heading = _HEADING.search(rest[max(0, match.start() - 80) : match.start()])
            interval = _Interval(described_span(match), (heading and _modality(heading[1])) or default)
            after_answer = first_break is not None and first_break.end() <= match.start()
            if names_seconds(match) and after_answer:
                self._take(match, interval)
            elif names_seconds(match) or (not cited and may_be_time(match, after_answer=after_answer)):
                self.intervals.append(interval)

    def answer(self) -> str:
        text = self._without(self._cuts, blank=False)
        # Brackets and commas that held the intervals go with them.
        text = re.sub(r"[\[(（【]{0,2}\0(?:[\0 ,;，；、\[\]()（）【】]{0,20}\0)*+[\])）】]{0,2}", " ", text)
        lines = (line.rstrip(" \t,;，；") for line in text.split("\n"))
        return "\n".join(line for line in lines if line.strip(" -*•.。")).strip() if self._cuts else text.strip()

    def _without(self, cuts: list[tuple[int, int]], *, blank: bool) -> str:
        """Each cut is marked by a NUL, or if `blank` by spaces that keep every position. Line ends stay."""
        pieces, position = [], 0
        for start, end in sorted(cuts):
            start = max(start, position)
            if end > start:
                mark = "\0\n\0" if "\n" in self._text[start:end] else "\0"
                pieces += [self._text[position:start], " " * (end - start) if blank else mark]
                position = end
        return "".join([*pieces, self._text[position:]])


def _skip(skipped: re.Pattern[str], text: str, position: int, limit: int | None = None) -> int:
    match = skipped.match(text, position, len(text) if limit is None else limit)
    return match.end() if match else position


def _rounded(span: Span | None) -> tuple[int, int] | None:
    return (round(span.start), round(span.end)) if span else None
