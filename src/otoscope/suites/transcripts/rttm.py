"""NIST's RTTM: who speaks when, without their words."""

from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import Corpus, Reading, at, in_order, span_lasting
from otoscope.suites.transcripts.nist import records

_OTHER_TYPES = "SPKR-INFO SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP SU CB A/P"
_UNNAMED = ("<NA>", "waveform")
"""What pyannote calls sound that came from no file."""


def read_rttm(text: str) -> Corpus:
    recordings: dict[str, list[Turn]] = {}
    for place, fields in records(text):
        if fields[0].upper() in _OTHER_TYPES.split():
            continue
        fields = _with_spaced_names(fields)
        with at(place):
            if fields[0].upper() != "SPEAKER" or not 9 <= len(fields) <= 10 or fields[7] == "<NA>":
                raise ValueError("is not SPEAKER RECORDING CHANNEL START DURATION <NA> <NA> NAME <NA> <NA>; fix it")
            name = "" if fields[1] in _UNNAMED else fields[1]
            recordings.setdefault(name, []).append(Turn("", fields[7], span_lasting(fields[3], fields[4])))
    if not recordings:
        raise ValueError("has no SPEAKER lines; export it again")
    return Corpus({name: Reading(in_order(turns), wordless=True) for name, turns in recordings.items()})


def _with_spaced_names(fields: list[str]) -> list[str]:
    """NeMo writes a file's name as it is, spaces and all, and people do so with a speaker's."""
    unused = next((n for n in range(5, len(fields) - 3) if fields[n : n + 2] == ["<NA>", "<NA>"]), None)
    if unused is None:
        return fields
    speaker = fields[unused + 2 : max(unused + 3, len(fields) - 2)]
    return [fields[0], " ".join(fields[1 : unused - 3]), *fields[unused - 3 : unused + 2], " ".join(speaker), "<NA>"]
