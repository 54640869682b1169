"""The spoken words in what a recogniser wrote, without its tags, preamble, labels or JSON."""

import ast
import json
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

from otoscope.core.span import Span
from otoscope.core.transcript import Transcript, Turn, without_tags
from otoscope.scoring.text.thinking import without_thinking
from otoscope.scoring.text.timestamps import between

_LANGUAGE = re.compile(r"\blanguage [\w ,-]{0,40}<asr_text>")
_TAGGED = re.compile(r"<(transcript(?:ion)?|answer)>(.*)</\1>", re.S | re.I)
_FENCED = re.compile(r"(?:[^`]{0,200}[:：])?\s*```\w*\s*(.*?)(?:```.*)?", re.S)

_SOUND = r"(?:audio|recording|speech|clip)(?: (?:clip|file|recording))?"
_ASSENT = r"(?:(?:sure|okay|ok|certainly|of course|好的|当然)[,.!，。！] ?)?"
_TRANSCRIPT = (
    r"(?:(?:the|a|your) )?(?:(?:original|full|verbatim|exact|spoken|english|audio|speech) ){0,2}"
    rf"(?:transcript(?:ion)?|transcribed (?:text|audio|speech)|(?:content|text|words)(?= (?:of|in|from) \w+ {_SOUND})"
    rf"|(?<=audio )content|(?<=speech )content|(?<=spoken )words)"
    rf"(?: (?:of|in|from|for) (?:the|this|your) (?:provided |given )?{_SOUND})?(?: you provided)?"
)
# Each names the transcript or the recording and ends in a colon, so that a speaker's own words are not taken for one.
_PREAMBLE = re.compile(
    rf"[\s#*]*{_ASSENT}(?:(?:here(?: is|'s|’s)|this is|below is) )?"
    rf"(?:{_TRANSCRIPT}(?: (?:is|are|reads))?(?: as follows)?"
    rf"|(?:the|this) {_SOUND} (?:says|states|transcribed[\w ]{{0,20}})"
    r"|(?:以下是)?(?:这段|该|此)?(?:音频|语音|录音)(?:中|里)?的?(?:原始|原|文字|文本|转写|转录|识别|说的){0,2}(?:内容|文本|结果|文字)?(?:是|为|如下)"
    r"|(?:以下是)?(?:这段|该)?(?:音频|语音|录音)?的?(?:转写|转录|识别)(?:内容|文本|结果)?(?:是|为|如下)?)\**\s?[:：]\**",
    re.I,
)
_QUOTING = re.compile(
    rf"\s*(?:the|this) (?:(?:speaker|person|voice)(?: in the {_SOUND})?|{_SOUND}) (?:says|said|is saying)[:,]?"
    r"""(?=\s*["'“‘])""",
    re.I,
)
_QUOTED = re.compile(r"""\s*["'“‘「](.*)["'”’」][.。]?\s*""", re.S)

_CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?"
_TIME, _TO = rf"(?:{_CLOCK}|\d+\.\d+s?)", " ?(?:-+>|[-–,]) ?"
_STAMP = re.compile(rf"[\[(]({_TIME})(?:{_TO}({_TIME}))?[\])]:?|(?:^\d+\n)?^({_CLOCK}) --> ({_CLOCK}).*|\AWEBVTT", re.M)
_SPEAKER = re.compile(
    r"[*\[]{0,3}(?<![a-z])((?:speaker|spk|说话人|发言人)[ _]?(?:\d{1,2}|[a-z]))"
    r"[*\]]{0,3}\s?[:：]\*{0,2}",
    re.I,
)

_LISTS = ("utterances", "segments", "sentenceinfo", "sentences", "chunks", "turns", "transcription", "transcript")
_KEYS = {
    "text": ("text", "content", "transcript", "transcription", "sentence", "words", "word"),
    "speaker": ("speaker", "speakerid", "spk"),
    "start": ("start", "starttime", "begin"),
    "end": ("end", "endtime"),
}
_TEXT_FIELD = re.compile(
    rf'"(?:{"|".join(_KEYS["text"])})"\s*:\s*"(.*?)(?:"\s*(?:,\s*"[\w ]+"\s*:|\}})|\Z)', re.I | re.S
)


def read_recognised(text: str) -> list[Turn]:
    """One turn, or several where the recogniser gave speakers or times.

    >>> read_recognised("The original content of this audio is: 'Mind the gap.'")[0].text
    'Mind the gap.'
    """
    text = _LANGUAGE.sub(" ", without_thinking(text.replace("\r\n", "\n"), may_quote=True))
    if tagged := _TAGGED.search(text):
        text = tagged[2]
    if preamble := _PREAMBLE.match(text):
        text = text[preamble.end() :]
    if wrapped := _FENCED.fullmatch(text) or (preamble and _QUOTED.fullmatch(text)):
        text = wrapped[1]
    elif (quoting := _QUOTING.match(text)) and (quoted := _QUOTED.fullmatch(text, quoting.end())):
        text = quoted[1]
    turns = _in_json(text.strip())
    turns = _in_prose(text) if turns is None else turns
    return [replace(turn, text=words) for turn in turns if (words := without_tags(turn.text))] or [Turn("")]


def as_spoken(transcript: Transcript) -> Transcript:
    """The same for a recogniser's transcript that came with the suite, where each line is a turn."""
    if any(turn.span or turn.speaker for turn in transcript.turns):
        return Transcript(tuple(replace(turn, text=words_of(turn.text)) for turn in transcript.turns))
    return Transcript(tuple(read_recognised("\n".join(turn.text for turn in transcript.turns))))


def words_of(text: str) -> str:
    return " ".join(turn.text for turn in read_recognised(text))


def _in_prose(text: str) -> list[Turn]:
    turns: list[Turn] = []
    speaker, span, position = None, None, 0
    for mark in sorted([*_STAMP.finditer(text), *_SPEAKER.finditer(text)], key=re.Match.start):
        turns.append(Turn(text[position : mark.start()], speaker, span))
        if mark.re is _SPEAKER:
            speaker = mark[1]
        else:
            span = _span(mark[1] or mark[3], mark[2] or mark[4])
        position = mark.end()
    return [*turns, Turn(text[position:], speaker, span)]


def _span(start: object, end: object) -> Span | None:
    return between(str(start), str(end))


def _in_json(text: str) -> list[Turn] | None:
    if not re.match(r"""\[\s*\]\Z|\[?\s*\{\s*["']""", text):
        return None
    # A Python function may return the `str` of its result.
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError), warnings.catch_warnings(action="ignore"):
            value = parse(text)
            return _turns(value) or (None if value else [])
    # Language models leave quotation marks unescaped, and write one object on each line.
    return [Turn(re.sub(r"\\[nt]", " ", words)) for words in _TEXT_FIELD.findall(text)] or None


def _turns(value: Any) -> list[Turn]:
    if isinstance(value, list):
        return [turn for entry in value for turn in _turns(entry)]
    if not isinstance(value, dict):
        return []
    fields = {re.sub("[ _]", "", str(key).lower()): entry for key, entry in value.items()}
    if listed := next(filter(None, (_turns(fields.get(name)) for name in _LISTS)), None):
        return listed
    text, speaker, start, end = (
        next((fields[key] for key in keys if isinstance(fields.get(key), str | int | float)), None)
        for keys in _KEYS.values()
    )
    if text is not None:
        return [Turn(str(text), None if speaker is None else str(speaker), _span(start, end))]
    if isinstance(guesses := fields.get("alternatives"), list):
        return _turns(guesses[:1])
    return next(filter(None, map(_turns, fields.values())), [])
