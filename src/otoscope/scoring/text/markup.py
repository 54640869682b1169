"""Getting the words out of JSON, answer tags, LaTeX and Markdown."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache

from otoscope.scoring.text.normalise import cue

_READ_AT_EACH_END = 4000

_VALUE = r"""(?:"(?:[^"\\\n]|\\.){0,2000}"|'[^'\n]{0,2000}'|-?[0-9][0-9.]*|true|false)"""
_FIELDS = [
    cue(rf"""["'](?:{names})["']\s*:\s*({_VALUE}|\[\s*{_VALUE}(?:\s*,\s*{_VALUE})*\s*\])""")
    for names in ("final[ _]?answer|最[终后]答案", "answer|答案", "choice|option|letter")
]
_TAGGED = cue(r"<answer>((?:(?!</?answer>)[\s\S]){0,2000})</answer>")
_BOX = r"\\boxed ?\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
# Boxes joined by "or" are one hedge, not an answer and its revision.
_BOXED = cue(rf"{_BOX}(?:[ $,/]*(?:(?:or|and|或者?|和)[ $]*)?{_BOX})*")
_FRACTION = re.compile(r"\\d?frac\{(\d+)\}\{(\d+)\}")
_SYMBOLS = {"pi": "π", "sqrt": "√", "times": "×", "cdot": "×", "div": "÷", "circ": "°", "approx": "≈", "angle": "∠"}
_SYMBOL = re.compile(rf"\^?\\({'|'.join(_SYMBOLS)})(?![a-z])")
_DECORATION = re.compile(
    r"```\w*|\\[a-zA-Z]+ ?(?=\{)|\\[()\[\],!]|\\(?=[$% ])|[*`{}]|(?<![^\W_])_+|_(?![^\W_])"
    r"|</?(?:[a-z]{2,12}|[bip])>|<\|\w+\|>|^ ?(?:#+ |> |[-•] )",
    re.M,
)
_BOLD_IN_A_SENTENCE = re.compile(r"(?<=[^\W\d_])[:：]? ?\*\*(?=\S)([^*\n]{1,200})(?<![: ])\*\*(?![:：])")
_PRINTED_LIST = re.compile(r"""\[(["'])((?:(?!\1)[^\\]|\\.)*+)\1\]""")
_STEP_NUMBER = re.compile(r"^ ?(?:[Ss]tep )?[0-9]{1,2}[.):、] ?(?=[^\W\d])", re.M)


@dataclass(frozen=True, slots=True)
class Body:
    text: str
    wrapped: bool
    """The text is the content of a field, tag or box that is meant for the answer."""
    bold: tuple[str, ...] = ()
    """What it sets in bold within a sentence, and so not as a heading."""


@lru_cache(maxsize=256)
def unwrap(reply: str) -> Body:
    reply = _ends(_unlisted(reply))
    answer = _field(reply) or _last(_TAGGED, reply, 1)
    answer = _last(_BOXED, answer or reply, 0) or answer
    bold = tuple(map(undecorated, _BOLD_IN_A_SENTENCE.findall(answer or reply)))
    return Body(undecorated(answer or reply), bool(answer), bold)


def undecorated(text: str) -> str:
    text = _SYMBOL.sub(lambda command: _SYMBOLS[command[1]], _FRACTION.sub(r" \1/\2", text))
    text = _DECORATION.sub("", text)
    # A lone "1." may be an answer; several of them number a list.
    unnumbered, count = _STEP_NUMBER.subn("", text)
    return (unnumbered if count > 1 else text).strip()


def _unlisted(text: str) -> str:
    """`batch_decode` returns a list, and scripts often print it as it is."""
    if match := _PRINTED_LIST.fullmatch(text.strip()):
        return match[2].replace("\\n", "\n").replace(f"\\{match[1]}", match[1])
    return text


def _ends(text: str) -> str:
    """An answer stands first or last, and a model stuck in a loop must not stall the run."""
    text = text.strip()
    if len(text) <= 2 * _READ_AT_EACH_END:
        return text
    # Half a word or number would be read as another one.
    head = text[:_READ_AT_EACH_END].rsplit(maxsplit=1)[0]
    tail = text[-_READ_AT_EACH_END:].split(maxsplit=1)[-1]
    return f"{head}\n{tail}"


def _last(pattern: re.Pattern[str], text: str, group: int) -> str:
    found = [match[group].strip() for match in pattern.finditer(text)]
    return found[-1] if found else ""


def _field(text: str) -> str:
    # A pattern rather than a JSON parser, as replies are cut off, single-quoted or set in prose.
    value = next(filter(None, (_last(field, text, 1) for field in _FIELDS)), "")
    return ", ".join(map(_unquoted, re.findall(_VALUE, value, re.I)))


def _unquoted(value: str) -> str:
    try:
        # A lone backslash in "\boxed" is valid JSON for a backspace.
        return str(json.loads(value)).replace("\b", "\\b") if value[0] == '"' else value.strip("'")
    except ValueError:
        return value.strip('"')
