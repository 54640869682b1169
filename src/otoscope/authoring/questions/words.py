"""Comparing what people say, whatever its case and punctuation."""

import re

from rapidfuzz import fuzz

from otoscope.core.language import HAN
from otoscope.core.transcript import without_tags

_TOKEN = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:'[^\W_{HAN}]+)*")
_FILLER = re.compile(r"u+[hm]+|e+r+m*|[ao]+h+|h+m+|m+h*m*|huh|eh|[嗯呃啊哦噢唔]")
_ALIKE = 75
"""Of 100. Words this close to a quotation could be taken for it by a listener."""


def tokens(text: str) -> list[str]:
    """Words, or Chinese characters, in lower case and without tags."""
    return _TOKEN.findall(without_tags(text).casefold().replace("’", "'"))


def plain(text: str) -> str:
    return " ".join(tokens(text))


def real_words(text: str) -> list[str]:
    """Without "um" and "mm-hmm", of which people disagree whether they are speech."""
    return [token for token in tokens(text) if not _FILLER.fullmatch(token)]


def holds(said: str, quotation: str) -> bool:
    """Whether `said`, which is plain, has the quotation word for word."""
    return bool(wanted := plain(quotation)) and f" {wanted} " in f" {said} "


def resembles(said: str, quotation: str) -> bool:
    """Whether `said`, which is plain, has the quotation or nearly so."""
    wanted = plain(quotation)
    # partial_ratio looks for the shorter text in the longer, and would find "okay" in any quotation that has it.
    score = fuzz.partial_ratio if len(said) > len(wanted) else fuzz.ratio
    return score(wanted, said, score_cutoff=_ALIKE) > 0
