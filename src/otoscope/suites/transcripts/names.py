"""Speakers that are named within the text: `Anna:`, `[Anna]`, `(Anna)` and WebVTT's `<v Anna>`.

`Remember: room 12` and `(laughs) well` have the same shapes, so a name is told from words by the whole file.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from otoscope.core.language import HAN
from otoscope.core.span import Span
from otoscope.core.transcript import Turn, without_tags
from otoscope.suites.transcripts.contents import Reading

NUMBERED_SPEAKER = r"(?i:speaker|spk|说话人|发言人)[ _-]?(?:\d{1,3}|[A-Za-z]|\?)"
"""What diarisers call people."""

_CERTAIN = "certain"
_VOICE = "voice"
# The first that fits. The text after it is the speaker's.
_LABELS = [
    (style, re.compile(pattern + r"\s*"))
    for style, pattern in (
        (_VOICE, r"<v(?:\.[^\s<>]{0,200})?\s([^<>]{0,200})>"),
        (_CERTAIN, rf"[\[(（【]({NUMBERED_SPEAKER})[\])）】]\s?[:：]?"),
        (_CERTAIN, rf"({NUMBERED_SPEAKER})\s?[:：]"),
        (_CERTAIN, r"[\[【](?!\d+:)([^\[\]【】]{1,80})[\]】]\s?[:：]"),
        (_CERTAIN, r"((?i:speaker|spk)_\d{1,3})(?: [-–])?(?:\s|$)"),
        (_CERTAIN, r"((?i:speaker) \d{1,3})(?: [-–] |$|\s(?=[A-Z]))"),
        (_CERTAIN, r"\(()\)$"),
        ("square", r"[<{]([A-Z][a-z][\w .'-]{0,40})[>}]"),
        ("round", r"[(（]((?:[^()（）]|\([^()]{1,30}\)){1,80})[)）][:：]?"),
        ("square", r"[\[【](?!\d+:)([^\[\]【】]{1,80})[\]】]"),
        (
            "colon",
            r"\*{0,2}([^\s:：\[(<\"“*][^:：<>!?。，！？*]{0,79}?)\*{0,2}\s?(?!(?<=\d)：\d)(?:：|:(?!\d|//))\*{0,2}",
        ),
        ("dash", r"([^\W\d][\w .']{0,30}?) [-–] "),
    )
]
_NOT_A_NAME = re.compile(
    r"(?:note|remember|warning|caution|important|example|for example|tip|reminder|update|summary|agenda|p\.?s\.?|"
    r"first|second|third|finally|next|ok|okay|yes|no|so|well|now|look|listen|title|date|time|subject|source|"
    r"(?:step|chapter|part|number|rule|option|item|day|lesson) \w+|注意|例如|比如|第.|.*[说是])",
    re.I,
)
_SOUND = re.compile(
    r"\b(?:noise|music|laugh|applau|silence|inaudible|unintelligible|crosstalk|cough|sigh|chuckl|gasp|groan|whisper|"
    r"scream|cheer|breath|blank_audio|speaker.turn|foreign|pause|static|beep|unk)(?:e?s?|ed|ing|ter|se)\b|"
    r"音乐|笑|掌声|噪|咳",
    re.I,
)
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "del", "dos", "du", "la", "le", "bin", "al", "y", "of"}
_QUALIFIED = re.compile(r"(.+?) \(([^()]{1,30})\)")
_CHANGE = re.compile(r"(?:[-–](?!\d)|>>+)\s*")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。？！])")


@dataclass(frozen=True)
class Cue:
    """Lines of text that share their times."""

    span: Span | None
    lines: Sequence[str]
    place: str = ""


@dataclass(frozen=True)
class Label:
    style: str
    name: str
    rest: str


@dataclass(frozen=True)
class _Line:
    text: str
    label: Label | None
    changes: bool
    """A dash or `>>` shows that somebody else speaks."""


def label_of(line: str) -> Label | None:
    for style, pattern in _LABELS:
        if match := pattern.match(line):
            return Label(style, match[1].strip(), line[match.end() :])
    return None


def looks_like_name(text: str) -> bool:
    """
    >>> [looks_like_name(each) for each in ("Quill, Mara", "Jo van Dijk (she/her)", "张伟", "See you at", "Fine. Al")]
    [True, True, True, False, False]
    """
    words = (match[1] if (match := _QUALIFIED.fullmatch(text)) else text).split()
    return (
        0 < len(words) <= 6
        and all(word in _PARTICLES or not word.islower() for word in words)
        and words[-1] not in _PARTICLES
        and not re.search(rf"(?<!Pr)[a-z]{{2}}(?<!Prof)\.(?: |$)|[,?!。，？！]$|[{HAN}\u3040-\u30ff]{{7}}", text)
        and not text.isdecimal()
    )


def as_speaker(name: str) -> str | None:
    """whisper.cpp writes a question mark where it cannot tell."""
    return None if re.fullmatch(r"(?i:speaker)? ?\??", name) and name.lower() != "speaker" else name


def with_speakers(cues: Sequence[Cue], *, dashes: bool = False) -> tuple[Reading, list[str]]:
    """The turns, and the place of each. With `dashes`, a line that begins with one is another person's."""
    parsed = _parsed(cues, dashes)
    spoken = [lines for lines in parsed if any(_has_words(line.text) for line in lines)]
    names = _names(spoken)

    def names_one(line: _Line) -> bool:
        return bool(line.label and (line.label.style in (_VOICE, _CERTAIN) or line.label.name in names))

    labelled = [any(map(names_one, lines)) for lines in spoken]
    # Subtitles for the deaf name only a speaker who cannot be seen, which says nothing of the cues that follow.
    carries = any(labelled[:3]) or 10 * sum(labelled) >= len(labelled)
    short = _short_names({line.label.name for lines in parsed for line in lines if line.label and names_one(line)})
    turns: list[Turn] = []
    places: list[str] = []
    carried = None
    for cue, lines in zip(cues, parsed, strict=True):
        groups: list[tuple[str | None, list[str]]] = []
        speaker, voiced = carried, False
        for line in lines:
            if line.label and names_one(line):
                speaker, voiced = as_speaker(short[line.label.name]), line.label.style == _VOICE
                groups.append((speaker, [line.label.rest]))
            elif line.changes or not groups:
                speaker = None if line.changes and not voiced else speaker
                groups.append((speaker if voiced or _has_words(line.text) else None, [line.text]))
            else:
                groups[-1] = (speaker, [*groups[-1][1], line.text])
        said = [Turn(text, who, cue.span) for who, texts in groups if (text := " ".join(filter(None, texts)))]
        # A name on a line of its own is the next line's, but whoever "says" [Music] does not go on.
        if carries and (not said or any(_has_words(turn.text) for turn in said)):
            carried = speaker
        turns += said
        places += [cue.place] * len(said)
    return Reading(turns, warnings=_doubts([lines[0] for lines in spoken if not names_one(lines[0])])), places


def _has_words(text: str) -> bool:
    return any(char.isalnum() for char in without_tags(text))


def _parsed(cues: Sequence[Cue], dashes: bool) -> list[list[_Line]]:
    parsed = [list(_lines(cue, dashes)) for cue in cues]
    # Teams and Word put the name alone on each cue's first line, with nothing to mark it.
    firsts = [lines[0].text for lines in parsed if len(lines) > 1 and not lines[0].label]
    if len(firsts) == len(parsed) > 1 and all(looks_like_name(text) for text in firsts):
        recur = len(set(firsts)) < len(firsts)
        if recur or all(" " in text and text.istitle() for text in firsts):
            return [[replace(first, label=Label(_VOICE, first.text, "")), *rest] for first, *rest in parsed]
    known = {line.label.name for lines in parsed for line in lines if line.label and line.label.style != _VOICE}
    if len(parsed) == len(parsed[0] if parsed else ()) == 1 and known:
        # A whole conversation on one line: the first speaker speaks again.
        within = [each.name for part in _SENTENCE_END.split(parsed[0][0].text)[1:] if (each := label_of(part))]
        known |= set(within) if known & set(within) else set()
    return [[part for line in lines for part in _parted(line, known)] for lines in parsed] if known else parsed


def _lines(cue: Cue, dashes: bool) -> Iterator[_Line]:
    voiced = False
    for line in filter(None, map(str.strip, cue.lines)):
        change = _CHANGE.match(line) if dashes else None
        label = label_of(text := line[change.end() :] if change else line)
        if label and label.style == _VOICE:
            voiced = True
        elif voiced:
            label = None
        yield _Line(text, label, bool(change))


def _parted(line: _Line, known: set[str]) -> list[_Line]:
    """`Anna: Who pays? Ben: I do.` is two lines."""
    if not line.label or line.label.style == _VOICE:
        return [line]
    ends = _SENTENCE_END.finditer(line.text, len(line.text) - len(line.label.rest))
    cuts = [
        end.end() for end in ends if (each := label_of(line.text[end.end() : end.end() + 90])) and each.name in known
    ]
    texts = [line.text[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    return [_Line(text, label_of(text), line.changes and not number) for number, text in enumerate(texts)]


def _candidate(line: _Line, words_follow: bool) -> Label | None:
    if not (label := line.label) or label.style in (_VOICE, _CERTAIN) or _NOT_A_NAME.fullmatch(label.name):
        return None
    return label if label.style == "colon" or (words_follow and not _SOUND.search(label.name)) else None


def _names(cues: Sequence[Sequence[_Line]]) -> set[str]:
    found = [[_candidate(each, bool(each.label and each.label.rest) or each is not c[-1]) for each in c] for c in cues]
    certain = [bool(lines[0].label and lines[0].label.style == _CERTAIN) for lines in cues]
    names: set[str] = set()
    for style in ("colon", "round", "square", "dash"):
        own = [[label if label and label.style == style else None for label in labels] for labels in found]
        opened = [bool(labels[0]) or (sure and style == "colon") for labels, sure in zip(own, certain, strict=True)]
        names |= _names_in_style(own, opened, style)
    return names


def _names_in_style(cues: Sequence[Sequence[Label | None]], opened: Sequence[bool], style: str) -> set[str]:
    """`opened` says which cues begin with a label."""
    labels = [label for cue in cues for label in cue if label]
    uses, first_in_cue = Counter(label.name for label in labels), {cue[0].name for cue in cues if cue[0]}
    proper = {name for name in uses if looks_like_name(name)}
    capitals = {name for name in proper if re.fullmatch(r"[A-Z][A-Z.' -]+\d*", name)}
    usual = sum(opened) > max(1, len(cues) / 2)
    if style == "dash":
        # A dash is more often a pause.
        return proper if usual and any(uses[name] > 1 for name in proper) else set()
    if style != "colon" and not usual:
        # (DOOR OPENS) and (Knocking) are sounds.
        proper -= {name for name in proper if re.search(r"(?:S|ING|ing)$", name)}
    marked = capitals if style == "colon" and len(cues) > 1 else set()
    # A file that begins with a name in lower case writes them all so.
    if labels and opened[0] and style == "colon" and labels[0].name.islower() and len(labels[0].name.split()) == 1:
        proper |= {name for name in uses if len(name.split()) == 1}
    early = any(opened[: 3 if style == "colon" else 1])
    from_the_start = early and max(sum(uses[name] for name in proper), sum(opened) * bool(proper)) > 1
    if not (usual or from_the_start or sum(uses[name] > 1 for name in proper) > 1):
        return marked
    # Where speech begins with a capital, what comes before `: and so on` is part of a sentence.
    goes_on = {label.name for label in labels if label.rest[:1].islower()}
    goes_on = goes_on if 2 * sum(label.rest[:1].islower() for label in labels) < len(labels) else set()
    names = marked | {name for name in proper if uses[name] > 1 or name not in goes_on or " " in name}
    if usual:
        # In a meeting people choose their own names, capitals or not.
        before_capital = {label.name for label in labels if label.rest[:1].isupper() and len(label.name.split()) <= 3}
        names |= {name for name in first_in_cue if uses[name] > 1 or (name.islower() and name in before_capital)}
    if usual and all(opened):
        names |= {name for name in first_in_cue if name in proper or (len(name.split()) <= 4 and name not in goes_on)}
    return names


def _short_names(names: set[str]) -> dict[str, str]:
    """`Jo (she/her)` and `Jo (laughing)` are Jo, but `Alex (Sales)` is not `Alex (Support)`."""
    parts = {name: match for name in names if (match := _QUALIFIED.fullmatch(name))}
    namesakes = Counter(match[1] for match in parts.values() if re.fullmatch(r"[A-Z][\w &-]+", match[2]))
    return {name: name for name in names} | {
        name: match[1] for name, match in parts.items() if namesakes[match[1]] < 2 and not match[2].isdecimal()
    }


def _doubts(unnamed: Sequence[_Line]) -> tuple[str, ...]:
    for label in filter(None, (_candidate(line, True) for line in unnamed)):
        # In round brackets, a single word is usually a sound.
        marked = label.style == "colon" or (label.style == "round" and " " in label.name and label.name.istitle())
        if marked and looks_like_name(label.name) and not label.rest[:1].islower():
            return (f"has '{label.name}', which counts as words; if it is a speaker, write [{label.name}]:",)
    return ()
