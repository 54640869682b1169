"""Finding a suite's n-grams in a stream of documents, a batch of characters at a time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from otoscope.authoring.overlap.grams import Grams
from otoscope.authoring.overlap.tokens import Codes, Tokens, fold, is_letter

BATCH = 1 << 16
"""Characters. The arrays of a batch fit the processor's cache."""

Piece = tuple[int, str, bool]
"""A line's or record's number, some text, and whether its document goes on in the next piece."""

_TIME = r"[\[(]?\d[\d:.,]*s?[\])]?"
_MARKUP = re.compile(
    rf"""\n(?=[^\n:：\]>]{{0,60}}+[:：\]>]|\d)  # Most lines of prose end here.
    (?: \d+\r?(?=\n)  # a cue's number
    | (?![^\n]{{60}})[^\W\d][\w .]{{0,30}}[ ]\(?\d+:[\d:]+\)?:?\r?(?=\n)  # a heading of a name and a time
    | (?:{_TIME}(?:[ ]*(?:-->|->|-)[ ]*{_TIME}(?:[ ][a-z]+:\S+)*)?[ \t]*)?
      (?:<v[ ][^>\n]*>|\[[\w .-]{{1,30}}\]:?|[^\W\d][\w .-]{{0,30}}(?:[ ]{_TIME})?[:：])? )""",
    re.VERBOSE,
)
"""The times and speakers' names that begin the lines of subtitles and transcripts."""

_NOTHING: Codes = np.zeros(0, np.uint32)
_GAP: Codes = np.zeros(1, np.uint32)


@dataclass(frozen=True)
class Scan:
    found: dict[int, int]
    """For the number of each n-gram that was found, that of the first line or record that holds it."""
    grams: int
    """Those that the documents hold."""
    characters: int
    garbled: int
    """Characters that show that the bytes were not UTF-8 text."""
    exported: dict[int, int] = field(default_factory=dict)
    """The same as `found`, for the position of each item that a record holds with its recording's hash."""
    hashed: int = 0
    """Records that hold any hash."""


def scan(grams: Grams, pieces: Iterable[Piece], *, batch: int = BATCH) -> Scan:
    """A document with times or speakers' names is searched both as it stands and without them."""
    scanner, spoken = _Scanner(grams), _Scanner(grams)

    def feed(numbers: list[int], texts: list[str], *, goes_on: bool) -> None:
        scanner.feed(numbers, texts, goes_on=goes_on)
        if any(bare := [_without_markup(text) if "\n" in text else "" for text in texts]):
            spoken.feed(numbers, bare, goes_on=goes_on)
        else:
            spoken.end_document()

    numbers: list[int] = []
    texts: list[str] = []
    held = 0
    for number, text, goes_on in pieces:
        start = 0
        while len(text) - start > batch:
            feed([*numbers, number], [*texts, text[start : start + batch]], goes_on=True)
            numbers, texts, held, start = [], [], 0, start + batch
        numbers.append(number)
        texts.append(text[start:])
        held += len(text) - start + 1
        if goes_on or held >= batch:
            feed(numbers, texts, goes_on=goes_on)
            numbers, texts, held = [], [], 0
    if texts:
        feed(numbers, texts, goes_on=False)
    return Scan(spoken.found | scanner.found, scanner.seen, scanner.characters, scanner.garbled)


def _without_markup(text: str) -> str:
    """Empty if there is none."""
    bare = _MARKUP.sub("\n", text) if ":" in text or "：" in text or "]" in text else text
    return bare if len(bare) < len(text) else ""


class _Scanner:
    def __init__(self, grams: Grams) -> None:
        self.found: dict[int, int] = {}
        self.seen = self.characters = self.garbled = 0
        self._grams = grams
        self._settled = np.zeros(len(grams.hashes), bool)
        """Hashes whose n-grams have all been found: boilerplate is confirmed once, however often it recurs."""
        self._carried = _NOTHING

    def feed(self, numbers: list[int], texts: list[str], *, goes_on: bool) -> None:
        """Each text is a document. The first continues the last batch's, if that one went on."""
        size, joined = self._grams.size, " ".join(texts)
        self.characters += len(joined) - len(texts) + 1
        self.garbled += joined.count("\ufffd") + joined.count("\0")
        codes, dropped = fold(joined)
        ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1) - 1
        ends += len(self._carried) - np.searchsorted(dropped, ends)
        tokens = Tokens.of(np.concatenate([self._carried, codes]))
        bounds = np.searchsorted(tokens.edges[:-1], ends)
        lengths = np.diff(bounds, prepend=0)

        # A word at the very end may be only the start of one. It waits for the next batch.
        unfinished = int(goes_on and lengths[-1] > 0 and is_letter(tokens.codes[-1:])[0])
        bounds[-1] -= unfinished
        lengths[-1] -= unfinished
        self.seen += int(np.maximum(lengths - size + 1, 0).sum())

        positions, slots = self._grams.look_up(tokens.hashes(size))
        documents = np.minimum(np.searchsorted(bounds, positions, "right"), len(texts) - 1)
        new = (positions + size <= bounds[documents]) & ~self._settled[slots]
        for position, slot, document in zip(
            *(each[new].tolist() for each in (positions, slots, documents)), strict=True
        ):
            if not self._settled[slot]:
                self._confirm(tokens.words(position, size), slot, numbers[document])

        kept = min(int(lengths[-1]), size - 1) + unfinished if goes_on else 0
        self._carried = self._tail(tokens, kept, open_ended=bool(unfinished))

    def end_document(self) -> None:
        self._carried = _NOTHING

    def _confirm(self, words: tuple[str, ...], slot: int, place: int) -> None:
        waiting = [number for number in self._grams.numbers(slot) if number not in self.found]
        equal = [number for number in waiting if self._grams.words(number) == words]
        self.found.update(dict.fromkeys(equal, place))
        self._settled[slot] = len(equal) == len(waiting)

    def _tail(self, tokens: Tokens, count: int, *, open_ended: bool) -> Codes:
        """The last `count` tokens. One that is too long to match is cut, still too long, which bounds the memory."""
        parts = [_NOTHING]
        for position in range(len(tokens) - count, len(tokens)):
            parts += [tokens.token(position)[: self._grams.longest_token + 1], _GAP]
        return np.concatenate(parts[:-1] if open_ended else parts)
