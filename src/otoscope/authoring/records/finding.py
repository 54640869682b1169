"""Where a recording says a value, or what it says that comes nearest."""

import calendar
import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from rapidfuzz import fuzz

from otoscope.analysis.spoken_values import says, turns_saying
from otoscope.authoring.annotate.annotation import Segment
from otoscope.authoring.questions.conversation import Conversation
from otoscope.core.span import Span
from otoscope.core.transcript import Turn, without_tags
from otoscope.scoring.structured.values import same_value
from otoscope.scoring.text.lexicon import lemma
from otoscope.scoring.text.normalise import fold
from otoscope.scoring.text.passage import FUNCTION_WORDS
from otoscope.scoring.text.tokens import Token, tokenise
from otoscope.scoring.text.values import find_values
from otoscope.scoring.text.yes_no import polarity
from otoscope.suites.set_aside import Why

_NEAR, _NEAR_IN_FEW_SIGNS = 0.7, 0.5
"""The second is for digits and Chinese, where one sign is half of 15 or of a name."""
_MOST_ZEROS = 3
_BETWEEN = r"(?: (?!(?:no|not|never|nor|or|and|but|without)\b)[a-z]+){0,2} "
"""What may part two words of a value, as "my" does in "reset my password"."""
_OF_NAMES = re.compile(r"name|\bwho", re.I)
_DAY_NUMBERS = range(30_000, 60_000)
"""The years 1982 to 2064, in a spreadsheet's cell that has lost its date format."""


@dataclass(frozen=True)
class Finding:
    talk: Conversation
    accepted: tuple[str, ...]
    """The answer, and then its other spellings."""
    evidence: tuple[Span, ...] = ()
    why: Why | None = None
    """Why a person must listen first."""
    nearest: str = ""
    likeness: float = 0
    reworded: bool = False
    """Other words stand between its own."""


@dataclass(frozen=True)
class _Word:
    spelling: str
    written: str
    turn: Segment


class Search:
    """Of one clip."""

    def __init__(self, talk: Conversation) -> None:
        self.talk = talk
        self._turns = [turn for turn in talk.annotation.segments if turn.spoken]
        self._sure = [turn for turn in self._turns if not (turn.doubtful or turn.cut)]

    def said(self, column: str, values: Sequence[str]) -> Finding | None:
        """If turns that nobody doubts say it."""
        for accepted in _readings(values):
            if turns := self._saying(column, accepted, self._sure):
                return Finding(self.talk, accepted, tuple(turn.span for turn in turns))
        if not _OF_NAMES.search(column) and (spread := [each for value in values for each in self._spread(value)]):
            accepted = tuple(dict.fromkeys([*values, *(words for _, words in spread)]))
            return Finding(self.talk, accepted, tuple(dict.fromkeys(turn.span for turn, _ in spread)), reworded=True)
        return None

    def _spread(self, value: str) -> Iterator[tuple[Segment, str]]:
        """Where one clause has all its words, in order and close together. That would change a name or a number."""
        words = value.lower().split()
        is_name = bool(self.talk.names.intersection(words))
        if re.fullmatch(r"[A-Z]?[a-z]+(?: [a-z]+)+", value) and not is_name and not _has_number(value):
            for turn in self._sure:
                if found := re.search(rf"\b{_BETWEEN.join(words)}\b", without_tags(turn.text).lower()):
                    yield turn, found[0]

    def unsaid(self, column: str, values: Sequence[str]) -> Finding:
        """What a reviewer should listen to."""
        for why, readings in ((Why.DOUBTFUL_TURN, _readings(values)), (Why.SPREADSHEET, _repairs(values[0]))):
            for accepted in readings:
                if turns := self._saying(column, accepted, self._turns):
                    return self._near(accepted, why, turns, turns[0].text, 1)
        if _is_short(values[0]):
            return Finding(self.talk, tuple(values), why=Why.TOO_COMMON)
        near = (each for value in values for search in (self._alike, self._reworded) for each in search(value))
        if best := max(near, key=lambda each: each[2], default=None):
            return self._near(tuple(values), Why.NEARLY_SAID, *best)
        return Finding(self.talk, tuple(values), why=Why.NOT_FOUND)

    def _near(
        self, accepted: tuple[str, ...], why: Why, turns: Sequence[Segment], words: str, likeness: float
    ) -> Finding:
        spans = tuple(dict.fromkeys(turn.span for turn in turns))
        where = Span(spans[0].start, spans[-1].end) if why is Why.NEARLY_SAID else spans[0]
        return Finding(self.talk, accepted, spans, why, f'"{without_tags(words).strip()}" at {where}', likeness)

    def _saying(self, column: str, accepted: Sequence[str], turns: Sequence[Segment]) -> list[Segment]:
        found: set[int] = set()
        plain = [Turn(turn.text, turn.speaker) for turn in turns]
        # Reading every run of turns is slow, and most values that are not said fail this first test.
        whole = [gap.join(turn.text for turn in sorted(plain, key=lambda t: t.speaker or "")) for gap in (". ", " ")]
        for value in accepted:
            if polarity(value) is None and any(says(value, text) for text in whole):
                places = turns_saying(value, plain)
                found.update(at for at in places if not _is_short(value) or self._is_about(column, turns[at]))
        return [turn for at, turn in enumerate(turns) if at in found]

    def _is_about(self, column: str, turn: Segment) -> bool:
        """Whether it, or the turn before it, names the fact. The "one" of "one moment" is no quantity."""
        at = self._turns.index(turn)
        return bool(_content(column) & _content(" ".join(each.text for each in self._turns[max(0, at - 1) : at + 1])))

    @cached_property
    def _words(self) -> list[list[_Word]]:
        """Each speaker's, so that a number which is read out in groups stands together."""
        words: dict[str | None, list[_Word]] = {}
        for turn in self._turns:
            tokens = tokenise(text := fold(without_tags(turn.text)))
            ends = [token.start for token in tokens[1:]]
            words.setdefault(turn.speaker, []).extend(
                _Word(_spelling(token), text[token.start : end] + " " * (end is None), turn)
                for token, end in zip(tokens, [*ends, None], strict=False)
            )
        return list(words.values())

    def _alike(self, value: str) -> Iterator[tuple[list[Segment], str, float]]:
        """Runs of words that are spelt nearly as the value is."""
        wanted = "".join(map(_spelling, tokenise(fold(value))))
        least = _NEAR if wanted.isascii() and not wanted.isdigit() else _NEAR_IN_FEW_SIGNS
        for words in self._words:
            for start in range(len(words)):
                spelt = ""
                for end in range(start, len(words)):
                    if len(spelt := spelt + words[end].spelling) > 2 * len(wanted):
                        break
                    if (likeness := fuzz.ratio(wanted, spelt) / 100) >= least:
                        run = words[start : end + 1]
                        written = "".join(word.written for word in run).strip(" ,.?!，。？！")
                        yield [word.turn for word in run], written, likeness

    def _reworded(self, value: str) -> Iterator[tuple[list[Segment], str, float]]:
        """Turns that have half of its words or more, as "I lost my card" has of "replace card"."""
        wanted = _content(value)
        for turn in self._turns if wanted else ():
            if (share := len(wanted & _content(turn.text)) / len(wanted)) >= 0.5:
                yield [turn], turn.text, share


def _is_short(value: str) -> bool:
    """Yes, no, a digit or a letter, which any conversation has."""
    return polarity(value) is not None or bool(re.fullmatch(r"[A-Za-z]|[0-9](?:\.00)?", value))


def _has_number(value: str) -> bool:
    return any(token.quantity for token in tokenise(fold(value)))


def _spelling(token: Token) -> str:
    value = token.quantity.value if token.quantity else None
    if isinstance(value, Fraction):
        return str(value) if value.denominator == 1 else f"{float(value):.2f}".replace(".", "")
    return value if isinstance(value, str) else token.key


def _content(text: str) -> set[str]:
    tokens = tokenise(fold(without_tags(text).replace("_", " ")))
    return {lemma(token.key) for token in tokens if token.key not in FUNCTION_WORDS}


def _readings(values: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The ways in which people say what a database writes, fullest first. A listener can give only what is said."""
    value = values[0]
    found = [each for each in find_values(value) if each.dates and each.end - each.start == len(value)]
    dates = sorted((date for each in found for date in each.dates if date.year and date.day), key=lambda d: d.month)
    if len(dates) < 2:
        swapped = re.fullmatch(r"([^\W\d][^,\d]*), ([^,\d]+)", value)
        yield (*values, *([f"{swapped[2]} {swapped[1]}"] if swapped else []))
    days = [f"{calendar.month_name[date.month]} {date.day}" for date in dates]
    full = [f"{day}, {date.year}" for day, date in zip(days, dates, strict=True)]
    yield from ((each,) for each in full if len(dates) > 1)
    yield from ((day, each) for day, each in zip(days, full, strict=True))
    digits = re.sub(r"\D", "", value)
    # Without the country's code.
    yield from ((digits[-n:], value) for n in (10, 11) if len(digits) > n and same_value(value, digits[-n:]))


def _repairs(value: str) -> Iterator[tuple[str, ...]]:
    """What may have been typed where a spreadsheet now has a whole number."""
    if re.fullmatch(r"[0-9]{1,15}", value):
        yield from (("0" * zeros + value,) for zeros in range(1, _MOST_ZEROS + 1))
        if int(value) in _DAY_NUMBERS:
            yield from _readings([str(datetime.date(1899, 12, 30) + datetime.timedelta(int(value)))])
