"""What the dictionaries know: English words, names and lemmas, and where Chinese words begin and end."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache

_PLURAL_ENDINGS = ("s", "men", "children", "mice", "feet", "teeth", "geese")
WORD = re.compile(r"[^\W\d_]+")


def is_word(key: str) -> bool:
    """Whether it is an ordinary English word: "brown" is, and "davis" is not."""
    return key in _english()


def is_name(key: str) -> bool:
    """Whether it is a known name, as both "brown" and "davis" are."""
    return key.title() in _english()


def is_only_a_name(key: str) -> bool:
    """Whether it is always written with a capital, as "davis" and "john" are, and "brown" is not."""
    return is_name(key) and _english().get(key, key.title())[:1].isupper()


def is_english(text: str, share: float = 0.6) -> bool:
    """Whether English words and names make up that share of its letters."""
    words = [word.lower() for word in WORD.findall(text)]
    known = sum(len(word) for word in words if is_word(word) or is_name(word))
    return known >= share * sum(map(len, words))


@lru_cache(maxsize=1 << 16)
def lemma(key: str) -> str:
    """The dictionary form of an ordinary word. A name stays as it is, so Williams is not William."""
    return _english().get(key, key).lower()


def singular(key: str) -> str:
    """Other endings can change the meaning: a checking account is no check."""
    return lemma(key) if key.endswith(_PLURAL_ENDINGS) else key


@lru_cache(maxsize=256)
def chinese_words(text: str) -> tuple[tuple[str, str], ...]:
    """Each word with its part of speech, in jieba's tags. Together they spell `text`."""
    import rjieba  # Its dictionary takes a moment to load, and English needs none of it.

    return tuple(rjieba.tag(text))


def is_chinese_word(word: str) -> bool:
    """Whether the dictionary has it. `chinese_words` also guesses at words, such as names, that it lacks."""
    import rjieba

    return bool(rjieba.has_word(word))


@cache
def _english() -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")
