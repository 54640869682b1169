"""NIST's CTM: a line for each word."""

from dataclasses import replace

from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import Corpus, Reading, at, span_lasting
from otoscope.suites.transcripts.nist import records
from otoscope.suites.transcripts.speakers import as_turns


def read_ctm(text: str) -> Corpus:
    """The speaker is the eighth field where there is one, and otherwise the channel where there are several."""
    recordings: dict[str, list[Turn]] = {}
    for place, fields in records(text):
        with at(place):
            if not 5 <= len(fields) <= 8 or (len(fields) > 5 and not _is_confidence(fields[5])):
                raise ValueError(
                    "is not RECORDING CHANNEL START DURATION WORD, with one word and no spaces in a name; fix it"
                )
            if fields[4].upper().startswith("<ALT"):
                raise ValueError("has alternatives, which are not read; keep one of each")
            speaker = fields[7] if len(fields) == 8 and fields[7].strip("<>").upper() != "NA" else fields[1]
            recordings.setdefault(fields[0], []).append(Turn(fields[4], speaker, span_lasting(fields[2], fields[3])))
    return Corpus({name: _reading(words) for name, words in recordings.items()})


def _is_confidence(field: str) -> bool:
    return field.strip("<>").upper() == "NA" or not field.lower().strip("0123456789.,-+e")


def _reading(words: list[Turn]) -> Reading:
    if len({word.speaker for word in words}) == 1:
        words = [replace(word, speaker=None) for word in words]
    return Reading(as_turns(words), words)
