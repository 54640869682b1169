"""The words in which a model's own transcript differs from the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate

from rapidfuzz.fuzz import ratio

from otoscope.analysis.spoken_values import is_part_of
from otoscope.core.transcript import Turn
from otoscope.scoring.text.normalise import HAN_CHARACTER, fold
from otoscope.scoring.text.tokens import Token, tokenise

_LEAST_SHARED_WORDS, _LEAST_SHARED_LETTERS = 0.4, 60


@dataclass(frozen=True)
class Mishearing:
    heard: str
    differences: tuple[tuple[int, int, str], ...]
    """Where in `heard` each starts and ends, and what was said there."""
    resembles: bool
    """Enough of the evidence is there to show that it was misheard, and not missed."""

    @property
    def words(self) -> tuple[tuple[str, str], ...]:
        return tuple((self.heard[start:end], said) for start, end, said in self.differences)

    def within(self, values: Sequence[str]) -> "Mishearing | None":
        """With only the differences in which a part of one of `values` was said."""
        own = tuple(each for each in self.differences if any(is_part_of(each[2], value) for value in values))
        return replace(self, differences=own) if own else None

    def mended(self) -> str:
        return self.replaced([said for _, _, said in self.differences])

    def replaced(self, words: Sequence[str]) -> str:
        text, space = self.heard, "" if HAN_CHARACTER.search(self.heard) else " "
        for (start, end, _), word in reversed(list(zip(self.differences, words, strict=True))):
            text = (
                f"{text[:start]}{space}{word}{space}{text[end:]}" if start == end else text[:start] + word + text[end:]
            )
        return " ".join(text.split())


Misheard = Mapping[int, Mishearing]
"""By the place in `Item.user_speech`, which is 0 for an item that is no dialogue."""


def find_mishearing(heard: str, turns: Sequence[Turn], evidence: Sequence[Turn]) -> Mishearing | None:
    """`heard` is a transcript of `turns`. Only differences within `evidence` count, and 134 is no other than its words.

    `None` where there are none.
    """
    heard, texts = fold(heard).replace("\n", " "), [fold(turn.text) for turn in turns]
    reference, ends = " ".join(texts), list(accumulate(len(text) + 1 for text in texts))
    places = [
        range(end - len(text) - 1, end) for turn, text, end in zip(turns, texts, ends, strict=True) if turn in evidence
    ]
    said, got = tokenise(reference), tokenise(heard)
    inside = {at for at, token in enumerate(said) if any(token.start in place for place in places)}
    differences, shared, own = [], 0, []
    for tag, first, last, start, end in SequenceMatcher(None, _keys(said), _keys(got), autojunk=False).get_opcodes():
        touched = sorted(inside.intersection(range(first, last)))
        if not touched and not (tag == "insert" and {first - 1, first} <= inside):
            continue
        own += got[start:end]
        if tag == "equal":
            shared += len(touched)
        else:
            # A number heard as another was not missed, even where the turn says nothing else.
            shared += min(sum(bool(said[at].quantity) for at in touched), sum(bool(t.quantity) for t in got[start:end]))
            words = reference[said[touched[0]].start : said[touched[-1]].end] if touched else ""
            place = got[start].start if start < len(got) else len(heard)
            differences.append((place, got[end - 1].end if end > start else place, words))
    letters = ratio(" ".join(token.key for token in own), " ".join(said[at].key for at in sorted(inside)))
    resembles = shared >= _LEAST_SHARED_WORDS * len(inside) or letters >= _LEAST_SHARED_LETTERS
    return Mishearing(heard, tuple(differences), bool(own) and resembles) if differences else None


def _keys(tokens: Sequence[Token]) -> list[object]:
    return [(token.quantity.value or token.quantity.times) if token.quantity else token.key for token in tokens]
