"""Telling Chinese text from other text, finding quotations in either, and which language a name means."""

import re
from functools import lru_cache
from typing import TypedDict

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
"""The Chinese characters, as the inside of a regular expression's character class."""
QUOTED = re.compile(
    r"""\"[^"]+"|“[^”]+”|„[^“”]+[“”]|「[^」]+」|『[^』]+』|«[^»]+»|["“][^"”]+["”]|(?:‘|(?<!\w)').+?['’](?!\w)"""
)
"""A quotation with its marks. An apostrophe is no mark."""

_CHARACTER = re.compile(f"[{HAN}]")
_WORD = re.compile(f"[^\\W\\d_{HAN}]+")
# Countries that are often written for their language, and names that langcodes lacks.
_OTHER_NAMES = {"cn": "zh", "jp": "ja", **dict.fromkeys(["汉语", "漢語", "国语", "國語", "华语", "華語"], "zh")}


class Bilingual(TypedDict):
    """One text in English and in Chinese."""

    en: str
    zh: str


def quotations_in(text: str) -> list[str]:
    """
    >>> quotations_in("Who's the one that says 'it's late', “bye” or 「再见」?")
    ["it's late", 'bye', '再见']
    """
    return [quoted[1:-1] for quoted in QUOTED.findall(text)]


def detect_language(text: str) -> str:
    """`zh` where Chinese characters are at least as many as other words, else `en`."""
    characters = len(_CHARACTER.findall(text))
    return "zh" if characters and characters >= len(_WORD.findall(text)) else "en"


@lru_cache(maxsize=1024)
def language_code(typed: str) -> str | None:
    """The BCP 47 tag of a language's code or name; `None` where it is neither.

    >>> [language_code(each) for each in ("English", "eng", "en-US", "Mandarin", "中文", "Englsh")]
    ['en', 'en', 'en-US', 'zh', 'zh', None]
    """
    typed = _OTHER_NAMES.get(typed.lower(), typed)
    if re.fullmatch(r"[A-Za-z]{2}([-_]\w+)*", typed):
        return typed[:2].lower() + typed[2:]
    import langcodes

    try:
        tag = typed if langcodes.tag_is_valid(typed) else str(langcodes.find(typed.replace("_", " ")))
    except (LookupError, ValueError):
        return None
    return langcodes.standardize_tag(tag, macro=True)
