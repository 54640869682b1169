"""An ordinary word that was misheard as no word at all: "Kuscus" for couscous, or "Sir Traline" for sertraline.

A grader takes these for the answer, so the rules must settle them.
"""

from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from otoscope.scoring.spelling.english import whisper_words
from otoscope.scoring.text.lexicon import is_name, is_word
from otoscope.scoring.text.passage import Passage
from otoscope.scoring.text.tokens import Phrase

_LONGEST_TERM = 3
"""Words. A longer answer is a description, which one misspelt word does not change."""
_MOST_PIECES = 3
_FEWEST_LETTERS = 5
_ALIKE = 0.5
"""Lower than for names, since a right reply seldom holds a word that no dictionary has."""


def is_garbled(term: Phrase, passage: Passage) -> bool:
    """Whether a word of the answer is missing, and something like it that is no word stands in the reply."""
    if len(term) > _LONGEST_TERM:
        return False
    # "Glocken spiel" and "glockenspiels" were heard well.
    letters = "".join(token.key for token in passage.tokens)
    missing = [token.key for token in term if len(token.key) >= _FEWEST_LETTERS and token.key not in letters]
    return any(_is_garbled_as(wanted, _non_words(term, passage)) for wanted in missing if _is_latin(wanted))


def _is_garbled_as(wanted: str, non_words: Iterator[str]) -> bool:
    alike = [each for each in non_words if Levenshtein.normalized_similarity(wanted, each) >= _ALIKE]
    # The dictionary lacks some British and some American spellings, which Whisper's normaliser knows.
    return bool(alike) and whisper_words(wanted) not in map(whisper_words, alike)


def _non_words(term: Phrase, passage: Passage) -> Iterator[str]:
    """Each alone, and joined to its neighbours. None is a word of the answer or of the question."""
    given = {token.key for token in term}
    keys = ["" if token.key in given or passage.question.has(token) else token.key for token in passage.tokens]
    for at, key in enumerate(keys):
        if _is_latin(key) and not (is_word(key) or is_name(key)):
            for start in range(max(0, at + 1 - _MOST_PIECES), at + 1):
                for end in range(at + 1, start + _MOST_PIECES + 1):
                    if all(pieces := keys[start:end]):
                        yield "".join(pieces)


def _is_latin(key: str) -> bool:
    return key.isascii() and key.isalpha()
