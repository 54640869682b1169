"""The names and numbers of a reference, and which of them a transcript has wrong.

They are found by rules in the reference alone, so that all recognisers are tested on the same ones.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import regex

from otoscope.scoring.error_rate import Alignment
from otoscope.scoring.spelling.number_words import in_words
from otoscope.scoring.text.lexicon import chinese_words, is_name, is_only_a_name, is_word
from otoscope.scoring.text.passage import FUNCTION_WORDS

_CAPITALISED = regex.compile(r"(?<=[\p{Ll}\d,;] |\p{Lu}\p{Ll}+ )\p{Lu}\p{Ll}+")
"""Within a sentence."""
_NEARBY = range(-3, 4)
_TITLES = {"mister", "missus", "miss", "ms", "doctor", "professor"}
_CHINESE_NUMBER = re.compile("[零一二三四五六七八九十百千万亿]{2,}(?:点[零一二三四五六七八九]+)?|[二三四五六七八九十]")
"""Alone, 一 is mostly an article or part of another word."""
_CHINESE_NAMES = ("nr", "ns", "nt", "nz")
"""jieba's tags for people, places, organisations and other proper nouns."""


@dataclass(frozen=True, slots=True)
class EntityErrors:
    entities: int
    wrong: tuple[str, ...]
    """Those that were left out or written otherwise."""


def entity_errors(reference: str, aligned: Alignment) -> EntityErrors:
    """`reference` is the text as it was written, since its capitals are lost in `aligned`."""
    spans = _entities(reference, aligned.said, aligned)
    changed = {edit.at for edit in aligned.edits if edit.said}
    if aligned.metric == "wer":
        # Among other errors, a word that is right may be aligned with a neighbour. Two that swap are still wrong.
        places = {span.start for span in spans}
        strays = {(edit.at, edit.written) for edit in aligned.edits if not (edit.said and edit.at in places)}
        changed = {at for at in changed if all((at + step, aligned.said[at]) not in strays for step in _NEARBY)}
    parted = {edit.at for edit in aligned.edits if not edit.said}
    wrong = [
        "".join(aligned.said[span.start : span.stop])
        for span in spans
        if changed.intersection(span) or parted.intersection(span[1:])
    ]
    total = len(_entities(reference, aligned.reference, aligned))
    return EntityErrors(total, tuple(wrong[:total]))


def _entities(text: str, units: Sequence[str], aligned: Alignment) -> list[range]:
    if aligned.language == "zh":
        return list(_in_chinese(units))
    if aligned.metric != "wer":
        return []
    # German writes every noun with a capital.
    names = set() if aligned.language == "de" else {word.casefold() for word in _CAPITALISED.findall(text)}
    places = {at for at, unit in enumerate(units) if unit in names or any(map(str.isdigit, unit))}
    if aligned.language == "en":
        places |= _english_names(units)
        # Whisper's normaliser takes "oh" for a zero.
        places -= set() if re.search(r"(?i)\bzero\b|0", text) else {at for at in places if units[at] == "0"}
    else:
        numbers = _number_words(aligned.language)
        places |= {at for at, unit in enumerate(units) if unit in numbers}
    return [range(at, at + 1) for at in sorted(places)]


def _english_names(words: Sequence[str]) -> set[int]:
    """Without the help of capitals. A word that may be ordinary, such as "brown", needs a cue or a name before it."""
    found: set[int] = set()
    for at, word in enumerate(words):
        if len(word) < 3 or not word.isalpha() or word in FUNCTION_WORDS or word in _TITLES:
            continue
        before = tuple(words[max(0, at - 2) : at])
        cued = at - 1 in found or not _TITLES.isdisjoint(before[-1:])
        if is_only_a_name(word) or not is_word(word) or before == ("name", "is") or (cued and is_name(word)):
            found.add(at)
    return found


@cache
def _number_words(language: str) -> set[str]:
    """From two up, since the word for one is an article in many languages."""
    numbers = (*range(2, 100), *range(100, 1001, 100))
    return {word.casefold() for number in numbers for word in in_words(number, language)}


def _in_chinese(units: Sequence[str]) -> Iterator[range]:
    # One character for each unit, so that positions carry over. A word of another script is a unit.
    text = "".join(unit if len(unit) == 1 else " " for unit in units)
    tagged = chinese_words(text)
    ends = accumulate(len(word) for word, _ in tagged)
    names = [
        range(end - len(word), end)
        for (word, tag), end in zip(tagged, ends, strict=True)
        if tag.startswith(_CHINESE_NAMES) and len(word) > 1
    ]
    named = {at for span in names for at in span}
    yield from names
    yield from (range(*each.span()) for each in _CHINESE_NUMBER.finditer(text) if each.start() not in named)
