"""Where a recogniser's text differs from the reference, for marking both."""

from functools import lru_cache

import jiwer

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
    for chunk in jiwer.process_words(" ".join(map(_key, said)), " ".join(map(_key, written))).alignments[0]:
        if chunk.type == "equal":
            continue
        left, right = said[chunk.ref_start_idx : chunk.ref_end_idx], written[chunk.hyp_start_idx : chunk.hyp_end_idx]
        if chunk.type == "substitute":
            # "Nine thirty" and "9:30" are equal, though no one key can stand for both.
            unequal = [(one, other) for one, other in zip(left, right, strict=True) if not one.equals(other)]
            left, right = [one for one, _ in unequal], [other for _, other in unequal]
        missed += left
        added += right
    return _marks(missed), _marks(added)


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
