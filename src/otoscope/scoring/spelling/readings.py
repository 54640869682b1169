"""Choosing among the readings of a written form.

"4:30" does not say whether "four thirty" or "half past four" was spoken. So each such form is read in the way that
is closest to the other transcript, as sclite treats alternatives.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

import regex
from rapidfuzz.distance import Levenshtein
from rapidfuzz.fuzz import partial_ratio

Form = tuple[re.Pattern[str], Callable[[re.Match[str]], Sequence[str]]]
"""How a form is written, and its readings. The first is the usual one, by which a reference's length is counted."""

_CONTEXT = 8
"""Pieces on each side of a form that are compared with it."""
_HYPHENATED = regex.compile(r"[\p{L}\p{M}]++(?:[-\u200c][\p{L}\p{M}]++)*+")


class Spelling(ABC):
    """One language's way from text to the units that are counted: words or characters."""

    forms: Sequence[Form]
    """An earlier one takes its text first."""

    @abstractmethod
    def prepared(self, text: str) -> str:
        """The whole text, as `forms` expects it."""

    @abstractmethod
    def units(self, text: str) -> list[str]:
        """Those of one reading, or of the text between two forms."""

    def joined(self, units: list[str]) -> list[str]:
        """With neighbours that count as one unit made one."""
        return units


def said_as(pattern: str, *readings: str) -> Form:
    """A form whose readings are fixed, such as a sign."""
    return re.compile(pattern), lambda _: readings


@dataclass(frozen=True, slots=True)
class _Piece:
    units: list[str]
    other_readings: Sequence[str] = ()


class WrittenText:
    def __init__(self, text: str, spelling: Spelling) -> None:
        self._spelling = spelling
        text = spelling.prepared(text)
        self._pieces = list(_pieces(text, spelling))
        self.units = _units_of(self._pieces)
        """By the usual reading of each form."""
        self.hyphenated = {re.sub("[-\u200c]", "", word): word for word in _HYPHENATED.findall(text)}
        """Each word under its spelling without hyphens."""

    def closest_to(self, other: "WrittenText", theirs: list[str]) -> list[str]:
        """Its units, with each form read in the way that is closest to `theirs`, a reading of `other`."""
        pieces, joined = list(self._pieces), self._spelling.joined
        starts = list(accumulate((len(piece.units) for piece in pieces), initial=0))
        opposite, matched = _alignment(self.units, theirs)
        for at, piece in enumerate(self._pieces):
            first, last = max(0, at - _CONTEXT), min(len(pieces), at + 1 + _CONTEXT)
            start = opposite[starts[first]] if first else 0
            nearby = theirs[start : opposite[starts[last]] if last < len(pieces) else None]
            readings = list(piece.other_readings)
            if len(piece.units) == 1 and not matched[starts[at]]:
                readings += _divisions(piece.units[0], nearby, other.hyphenated)
            if not readings or nearby == self.units[starts[first] : starts[last]]:
                continue
            before, after, nearby = _units_of(pieces[first:at]), _units_of(pieces[at + 1 : last]), joined(nearby)
            candidates = [piece.units, *map(self._spelling.units, readings)]
            distances = [Levenshtein.distance(joined(before + units + after), nearby) for units in candidates]
            pieces[at] = _Piece(candidates[distances.index(min(distances))])
        return _units_of(pieces)


def _pieces(text: str, spelling: Spelling) -> Iterator[_Piece]:
    """One for each form, and one for each unit between them."""
    found, free = [], text
    for pattern, read in spelling.forms:
        found += [(match.span(), read(match)) for match in pattern.finditer(free)]
        # A NUL hides this text from later forms, and shows them that a form stands here.
        free = pattern.sub(lambda match: "\0" * len(match[0]), free)
    position = 0
    for (start, end), (usual, *others) in sorted(found, key=lambda form: form[0]):
        yield from (_Piece([unit]) for unit in spelling.units(text[position:start]))
        yield _Piece(spelling.units(usual), others)
        position = end
    yield from (_Piece([unit]) for unit in spelling.units(text[position:]))


def _units_of(pieces: Sequence[_Piece]) -> list[str]:
    return [unit for piece in pieces for unit in piece.units]


def _alignment(ours: list[str], theirs: list[str]) -> tuple[list[int], list[bool]]:
    """For each of our units, the position in theirs that it is aligned with, and whether they are equal."""
    opposite: list[int] = []
    matched: list[bool] = []
    for edit in Levenshtein.opcodes(ours, theirs):
        length = edit.src_end - edit.src_start
        opposite += [min(edit.dest_start + step, edit.dest_end) for step in range(length)]
        matched += [edit.tag == "equal"] * length
    return [*opposite, len(theirs)], matched


def _divisions(word: str, nearby: list[str], hyphenated: dict[str, str]) -> Iterator[str]:
    """The word in parts, where the other transcript has it so: "e-mail" or "u s b"."""
    if hyphenated.get(word, word) != word:
        yield hyphenated[word]
    if len(word) < 2 or not word.isalpha():
        return
    # Whisper's normaliser takes the letter o for a zero.
    letters = (unit.replace("0", "o") if len(unit) == 1 or not unit.strip("0") else "" for unit in nearby)
    runs = ("".join(run) for spelt, run in groupby(letters, key=bool) if spelt)
    if any(len(run) >= len(word) - (len(word) > 3) and partial_ratio(word, run) >= 50 for run in runs):
        yield " ".join(word)
