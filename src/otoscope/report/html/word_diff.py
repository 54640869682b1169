"""Where a recogniser's text differs from the reference, for marking both."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from rapidfuzz.distance import Levenshtein, Opcodes

from otoscope.scoring.text.normalise import fold_script
from otoscope.scoring.text.tokens import Token, tokenise

CharacterRanges = list[tuple[int, int]]
"""Ranges of characters."""


def differences(reference: str, heard: str) -> tuple[CharacterRanges, CharacterRanges]:
    """Case, punctuation, script and the spelling of a number make no difference."""
    said, written = _tokens(reference), _tokens(heard)
    if not said or not written:
        return _marks(said), _marks(written)
    missed, added = [], []
    for chunk in _alignment(reference, heard):
        if chunk.tag == "equal":
            continue
        left, right = said[chunk.src_start : chunk.src_end], written[chunk.dest_start : chunk.dest_end]
        if chunk.tag == "replace":
            # "Nine thirty" and "9:30" are equal, though no one key can stand for both.
            unequal = [(one, other) for one, other in zip(left, right, strict=True) if not one.equals(other)]
            left, right = [one for one, _ in unequal], [other for _, other in unequal]
        missed += left
        added += right
    return _marks(missed), _marks(added)


def turn_starts(turns: Sequence[str], heard: str) -> list[int]:
    """Where in `heard` each of the reference's turns begins. That gives a recogniser's text the reference's times.

    >>> turn_starts(["Good morning.", "Um.", "It is five."], "good morning it is 9")
    [0, 13, 13]
    """
    reference = " ".join(turns)
    said, written = _tokens(reference), _tokens(heard)
    if not said or not written:
        return [0, *[len(heard)] * (len(turns) - 1)]
    partners = [
        chunk.dest_start + step * (chunk.tag != "delete")
        for chunk in _alignment(reference, heard)
        for step in range(chunk.src_end - chunk.src_start)
    ] + [len(written)]
    starts = [*(token.start for token in written), len(heard)]
    offsets = accumulate(len(turn) + 1 for turn in turns[:-1])
    return [0, *(starts[partners[bisect_left(said, at, key=lambda token: token.start)]] for at in offsets)]


@lru_cache(maxsize=1)
def _alignment(reference: str, heard: str) -> Opcodes:
    return Levenshtein.opcodes(*(list(map(_key, _tokens(text))) for text in (reference, heard)))


@lru_cache(maxsize=16)
def _tokens(text: str) -> list[Token]:
    """The marks go on the text as it was written, so it is folded only where that moves no character."""
    text = text.replace("，", "、").replace("…", "、").replace("’", "'")
    folded = fold_script(text)
    return tokenise(folded if len(folded) == len(text) else text)


def _key(token: Token) -> str:
    if token.quantity is None:
        return "".join(token.key.split()) or "?"
    return "".join(f"#{sorted(token.quantity.times) if token.quantity.value is None else token.quantity.value}".split())


def _marks(tokens: list[Token]) -> CharacterRanges:
    marks: CharacterRanges = []
    for token in tokens:
        if marks and token.start == marks[-1][1]:
            marks[-1] = (marks[-1][0], token.end)
        else:
            marks.append((token.start, token.end))
    return marks
