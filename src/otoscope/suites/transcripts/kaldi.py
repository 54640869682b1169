"""A Kaldi data folder. Its wav.scp is only looked at for file names: a command in it is never run."""

from collections.abc import Mapping

from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.suites.transcripts.contents import Corpus, Reading, at, in_order, lines_of, span_between

FILES = ("text", "segments", "utt2spk", "wav.scp")


def read_kaldi(texts: Mapping[str, str]) -> Corpus:
    """`texts` has those of `FILES` that the folder holds."""
    if "text" not in texts:
        raise ValueError("is a folder without a file named text; name a Kaldi data folder or a transcript file")
    said, segments, speakers, sources = (_table(name, texts.get(name, "")) for name in FILES)
    recordings: dict[str, list[Turn]] = {}
    excerpts = {}
    for utterance, text in said.items():
        recording, span, speaker = utterance, None, speakers.get(utterance)
        # Kaldi's way to say that the speaker is not known.
        speaker = None if speaker == utterance else speaker
        if "segments" in texts:
            with at(f"segments, utterance {utterance}"):
                if not 3 <= len(fields := segments.get(utterance, "").split()) <= 4:
                    raise ValueError("is missing or incomplete; write UTTERANCE RECORDING START END")
                # An end of -1 is the recording's own, which the folder does not state.
                recording, span = fields[0], span_between(fields[1], fields[1 if fields[2] in ("-1", "-1.0") else 2])
        recordings.setdefault(recording, []).append(Turn(text, speaker, span))
        excerpts[utterance] = Reading([Turn(text, speaker, span and Span(0, round(span.duration, 6)))])
    if unsaid := next((utterance for utterance in segments if utterance not in said), None):
        raise ValueError(f"text has no line for utterance {unsaid}, which segments lists; add or remove it")
    files = {name: source for name, source in sources.items() if not source.endswith("|")}
    return Corpus({name: Reading(in_order(turns)) for name, turns in recordings.items()}, files, excerpts)


def _table(name: str, text: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for number, line in lines_of(text):
        if fields := line.split(maxsplit=1):
            if fields[0] in values:
                raise ValueError(f"{name}, line {number}: repeats {fields[0]}; keep one")
            values[fields[0]] = "".join(fields[1:]).strip()
    return values
