"""Telling Chinese text from other text."""

import re
from typing import TypedDict

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
"""The Chinese characters, as the inside of a regular expression's character class."""

_CHARACTER = re.compile(f"[{HAN}]")
_WORD = re.compile(f"[^\\W\\d_{HAN}]+")


class Bilingual(TypedDict):
    """One text in English and in Chinese."""

    en: str
    zh: str


def detect_language(text: str) -> str:
    """`zh` where Chinese characters are at least as many as other words, else `en`."""
    characters = len(_CHARACTER.findall(text))
    return "zh" if characters and characters >= len(_WORD.findall(text)) else "en"
