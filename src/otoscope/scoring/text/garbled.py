"""An English word that comes back as no word at all: "Kuscus" for couscous, or "Sir Traline" for sertraline."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from otoscope.scoring.spelling.english import whisper_words
from otoscope.scoring.text.lexicon import is_english, is_name, is_word, lemma
from otoscope.scoring.text.passage import Passage
from otoscope.scoring.text.tokens import Phrase, Token

_LONGEST_TERM = 3
"""Words. A longer answer is a description, which one misspelt word does not change."""
_MOST_PIECES = 3
_FEWEST_LETTERS = 5
_ALIKE = 0.5
"""Lower than for names, since a right reply seldom holds a word that no dictionary has."""
_AS_LONG = 0.75
"""Anything shorter may be an abbreviation, as "forex" is."""
_ENDING = re.compile("(?:ic|ical|ish|y|s)$")
_BRAND = re.compile("[a-z][A-Z]")


def is_garbled(term: Phrase, passage: Passage) -> bool:
    """Whether a word of the answer is missing, and something like it that is no word stands in the reply."""
    if len(term) > _LONGEST_TERM:
        return False
    letters = "".join(token.key for token in passage.tokens)
    # "Glocken spiel", "glockenspiels", and "barks" for barking, were all heard well.
    missing = [
        key
        for key in (token.key for token in term)
        if len(key) >= _FEWEST_LETTERS and _is_latin(key) and key not in letters and _stem(key) not in letters
    ]
    non_words = set(_non_words(term, passage) if missing else ())
    return any(_is_garbled_as(wanted, non_words) for wanted in missing) and is_english(passage.question.text)


def _stem(key: str) -> str:
    return key if lemma(key) == key else lemma(key).removesuffix("e")


def _is_garbled_as(wanted: str, non_words: set[str]) -> bool:
    alike = [
        each
        for each in non_words
        if len(each) >= _AS_LONG * len(wanted) and Levenshtein.normalized_similarity(wanted, each) >= _ALIKE
    ]
    return bool(alike) and not any(_is_a_form_of(wanted, each) for each in alike)


def _is_a_form_of(wanted: str, other: str) -> bool:
    """One that the dictionary lacks: tachycardic for tachycardia, or a British spelling for an American one."""
    derived = (stem := _ENDING.sub("", other)) != other and wanted.startswith(stem)
    return derived or whisper_words(wanted) == whisper_words(other)


def _non_words(term: Phrase, passage: Passage) -> Iterator[str]:
    """Each alone, and joined to its neighbours, since a recogniser may split a word that it does not know."""
    for run in _runs(term, passage):
        for at, token in enumerate(run):
            if not (is_word(token.key) or is_name(token.key) or _BRAND.search(passage.text, token.start, token.end)):
                for start in range(max(0, at + 1 - _MOST_PIECES), at + 1):
                    for end in range(at + 1, start + _MOST_PIECES + 1):
                        yield "".join(piece.key for piece in run[start:end])


def _runs(term: Phrase, passage: Passage) -> Iterator[list[Token]]:
    """Of words with no punctuation between them, none of which is the answer's or the question's."""
    given, run = {token.key for token in term}, list[Token]()
    for token in passage.tokens:
        if _is_latin(token.key) and token.key not in given and not passage.question.has(token):
            if run and passage.text[run[-1].end : token.start] not in ("", " ", "-"):
                yield run
                run = []
            run.append(token)
    yield run


def _is_latin(key: str) -> bool:
    return key.isascii() and key.isalpha()
