"""Folding the spellings of one text together, before it is read."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import cast

import opencc

from otoscope.core.language import HAN

HAN_CHARACTER = re.compile(f"[{HAN}]")

_UNPRINTABLE = re.compile("[\0\ud800-\udfff\u200b\u2060\ufeff\u00ad]")
# Done before NFKC, which would make one number of "100，200", and 71/2 of "7½".
_VARIANTS = str.maketrans(
    {"，": ", ", "−": "-", "–": "-", "‑": "-", "‐": "-", "\r": "\n"}
    | {part: " " + unicodedata.normalize("NFKC", part).replace("⁄", "/") for part in "½¼¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
    | dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”「」『』", '"')
)
_CONTRACTION = re.compile(r"\b(can)(?:'t|not)\b|\b(won)'t\b|n't\b|'(m|re)\b", re.I | re.A)


class _LazyPattern:
    """Compiled on first use. There are hundreds, and a run's replies reach few of them."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(self.pattern, re.I | re.A), name))
        return found


def cue(pattern: str) -> re.Pattern[str]:
    """A pattern for folded text. It is ASCII so that `\\b` falls between a Chinese character and a letter."""
    return cast(re.Pattern[str], _LazyPattern(pattern))


def fold_forms(text: str) -> str:
    """Full-width forms, fractions, dashes and quotation marks as ASCII."""
    if text.isascii():
        return text.replace("\0", "").replace("\r", "\n")
    return unicodedata.normalize("NFKC", _UNPRINTABLE.sub("", text).translate(_VARIANTS))


def fold_script(text: str) -> str:
    """`fold_forms`, with Traditional characters as Simplified."""
    text = fold_forms(text)
    return str(_simplifier().convert(text)) if HAN_CHARACTER.search(text) else text


@lru_cache(maxsize=256)
def fold(text: str) -> str:
    """`fold_script`, singly spaced, with "n't" spelt out. Case stays: it tells "A" from "a"."""
    text = _CONTRACTION.sub(_spell_out, fold_script(text))
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return "\n".join(line for line in lines if line)


@lru_cache(maxsize=1 << 16)
def word_key(word: str) -> str:
    """What two spellings of a word share. Only Latin letters lose their marks: elsewhere they are vowels."""
    key = word.casefold().removesuffix("'s").replace("'", "").replace(".", "")
    if key.isascii():
        return key
    bare = "".join(char for char in unicodedata.normalize("NFD", key) if not unicodedata.combining(char))
    return bare if bare.isascii() else key


def _spell_out(match: re.Match[str]) -> str:
    if match[3]:
        return " am" if match[3] in "mM" else " are"
    return f"{match[1] or ('will' if match[2] else '')} not"


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")
