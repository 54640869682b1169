"""English as the Open ASR Leaderboard counts it: Whisper's normaliser, with the leaderboard's general changes."""

import re
from functools import cache, lru_cache
from itertools import groupby

from whisper_normalizer.english import EnglishTextNormalizer

from otoscope.scoring.spelling.english import whisper_words

_HESITATIONS = "ah ahh aha ahm eh em er erm hm hmm huh hum mhm mm mmm uh uhm uhuh um umm"
_TAKE_IS = "he here how it she that there this what when where who why"


@cache
def _normaliser() -> EnglishTextNormalizer:
    normaliser = EnglishTextNormalizer()
    normaliser.ignore_patterns = rf"\b({'|'.join(_HESITATIONS.split())})\b"
    # After any other word, 's is taken for a possessive.
    narrower = (rf"\b({'|'.join(_TAKE_IS.split())})'s\b", r"\1 is")
    rules = normaliser.replacers.items()
    normaliser.replacers = dict(narrower if rule[0] == r"'s\b" else rule for rule in rules)
    return normaliser


@lru_cache(maxsize=1 << 17)
def leaderboard_words(text: str) -> tuple[str, ...]:
    """A reference is read once to see if it counts, and again for each transcript.

    >>> leaderboard_words("Erm, it's a new B.B.C. programme.")
    ('it', 'is', 'a', 'new', 'bbc', 'program')
    """
    words: list[str] = []
    for spelt, run in groupby(whisper_words(text, _normaliser()), key=lambda word: bool(re.fullmatch(r"\w", word))):
        own = list(run)
        # Letters in a row are an acronym. "a" and "i" are words too, so it takes three with one of those.
        words += ["".join(own)] if spelt and len(own) > 1 + bool({"a", "i"} & set(own)) else own
    return tuple(words)
