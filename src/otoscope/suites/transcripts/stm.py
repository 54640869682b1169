"""NIST's STM: a line for each turn."""

import re

from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import Corpus, Reading, at, in_order, span_between
from otoscope.suites.transcripts.nist import records

_UNSCORED = "ignore_time_segment_in_scoring"


def read_stm(text: str) -> Corpus:
    recordings: dict[str, list[Turn]] = {}
    for place, fields in records(text):
        with at(place):
            if len(fields) < 5:
                raise ValueError("has too few fields; write RECORDING CHANNEL SPEAKER START END WORDS")
            name, _, speaker, start, end, *words = fields
            if not start[0].isdecimal() and re.fullmatch(r"[\d.]+ [\d.]+", " ".join([end, *words[:1]])):
                raise ValueError("has a space in the name of its recording or its speaker; write _ for it")
            span, turns = span_between(start, end), recordings.setdefault(name, [])
        if (said := _spoken(" ".join(words))) and said.lower() != _UNSCORED:
            turns.append(Turn(said, speaker, span))
    return Corpus({name: Reading(in_order(turns)) for name, turns in recordings.items()})


def _spoken(text: str) -> str:
    """
    >>> _spoken("<o,f0,male> (%uh) it(2) is { ok / okay / @ } {NOISE}")
    'uh it is ok [NOISE]'
    """
    text = re.sub(r"^<[^<>]*>|(?<=\w)\(\d\)", "", text)
    text = re.sub(r"\{([^{}/]*)/[^{}]*\}", lambda match: match[1].replace("@", ""), text)
    text = re.sub(r"\{(\w+)\}|\(%(hesitation)\)", r"[\1\2]", text, flags=re.I)
    return " ".join(re.sub(r"\(%?([^\s()]+)\)", r"\1", text).split())
