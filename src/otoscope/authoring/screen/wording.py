"""What two wordings of one question share."""

import regex
from rapidfuzz import fuzz

from otoscope.scoring.text.normalise import fold

# Signs and decimal points stay, since "2 + 3" is not "2 - 3".
_TOKEN = regex.compile(r"\p{Han}|\d+(?:[.:]\d+)*|[^\W\d\p{Han}]+|[\p{Sm}\p{Sc}%#*/]|-(?=\s*\d)")
_SLIGHT = frozenset("a an the is are was were s do does did please exactly just 的 了 呢 吗 啊 吧 请".split())  # noqa: SIM905
_SYNONYMS = {"which": "what"}
_SHORTEST_TYPO = 5
_NEGATING = ("un", "in", "im", "dis", "non", "fe")


def tokens(text: str) -> tuple[str, ...]:
    """Without case, punctuation, width or Traditional forms."""
    return tuple(_TOKEN.findall(fold(text).casefold())) or (text,)


def content(text: str) -> tuple[str, ...]:
    """Without the words that can go and leave the same question. A capital A is a speaker, not an article."""
    words = tokens(regex.sub(r"(?<=\w )A\b", "aa", text))
    return tuple(_SYNONYMS.get(word, word) for word in words if word not in _SLIGHT)


def respelt(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Whether they are the same words in the same order, but for one that is spelt a little differently."""
    if len(first) != len(second):
        return False
    changed = [sorted(pair, key=len) for pair in zip(first, second, strict=True) if pair[0] != pair[1]]
    if len(changed) != 1:
        return not changed
    short, long = changed[0]
    opposed = long in {prefix + short for prefix in _NEGATING}
    return short.isalpha() and len(short) >= _SHORTEST_TYPO and not opposed and fuzz.ratio(short, long) >= 85
