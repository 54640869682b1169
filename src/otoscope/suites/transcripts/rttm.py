"""NIST's RTTM: who speaks when, without their words."""

from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import Corpus, Reading, at, in_order, span_lasting
from otoscope.suites.transcripts.nist import records

_OTHER_TYPES = "SPKR-INFO SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP SU CB A/P"


def read_rttm(text: str) -> Corpus:
    recordings: dict[str, list[Turn]] = {}
    for place, fields in records(text):
        if fields[0].upper() in _OTHER_TYPES.split():
            continue
        with at(place):
            if fields[0].upper() != "SPEAKER" or not 9 <= len(fields) <= 10 or fields[7] == "<NA>":
                raise ValueError("is not SPEAKER RECORDING CHANNEL START DURATION <NA> <NA> NAME <NA> <NA>; mend it")
            recordings.setdefault(fields[1], []).append(Turn("", fields[7], span_lasting(fields[3], fields[4])))
    if not recordings:
        raise ValueError("has no SPEAKER lines; export it again")
    return Corpus({name: Reading(in_order(turns), wordless=True) for name, turns in recordings.items()})
