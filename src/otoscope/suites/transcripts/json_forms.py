"""The JSON that each tool writes. To read another tool's, add a row to `FORMS`, and any new keys to `entries`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from otoscope.core.language import HAN
from otoscope.suites.transcripts import label_studio
from otoscope.suites.transcripts.entries import Entry, entry_of


class Unit(Enum):
    SECONDS = "seconds"
    MILLISECONDS = "milliseconds"
    EITHER = "whichever a person could speak in"


@dataclass(frozen=True)
class Form:
    name: str
    path: str
    """The keys that lead to the entries, parted by dots. Every member of a list is followed, or with `0` the first."""
    marks: tuple[str, ...] = ()
    """The file has one of these keys at its top."""
    unit: Unit = Unit.SECONDS
    by_word: bool = False
    """Each entry is a word, not a turn."""
    machine: bool = True
    """A recogniser wrote the words."""
    predictions: bool = False
    """A recogniser's words, which the file holds beside a reference."""
    names_in_text: bool = True
    """`Anna:` in an entry's text may be its speaker."""
    labels: str | None = None
    """The path of who speaks when, for entries that do not say."""
    speakers_by_channel: bool = False
    """Each channel numbers its own speakers."""
    session: str | None = None
    """The key at the top that names the recording, where it is not a usual one."""
    gather: Callable[[Entry, str], Iterator[Entry]] | None = None
    """Makes the entries from the top of the file and `path`, where the tool lists their parts apart."""


def _funasr_words(result: Entry, key: str) -> Iterator[Entry]:
    """A pair of times for each Chinese character or other word."""
    times, text = result.values[key], re.sub(r"<\|[^|]*\|>", "", result.values["text"])
    words = re.findall(rf"\W*(?:[{HAN}]|[^\W{HAN}]+(?:'\w+)?)\W*", text)
    if len(words) != len(times):
        words, times = [text], [[times[0][0], times[-1][1]] if times else None]
    return (replace(result, values={"text": word, key: pair}) for word, pair in zip(words, times, strict=True))


def _diarised_chunks(result: Entry, key: str) -> Iterator[Entry]:
    """insanely-fast-whisper leaves the chunks after the last speaker's turn out of `speakers`."""
    turns, chunks = result.values[key], result.values["chunks"] or []
    same = turns and all(turn.get("text") == chunk["text"] for turn, chunk in zip(turns, chunks, strict=False))
    for number, turn in enumerate([*turns, *(chunks[len(turns) :] if same else ())], 1):
        yield entry_of(turn, f"{key} entry {number}", result)


def _nemo_line(line: Entry, key: str) -> Iterator[Entry]:
    """A line without an offset is about its whole file."""
    values: dict[str, Any] = {**line.values, "text": line.values[key]}
    if values.get("duration") and not any(name.startswith(("offset", "start", "begin")) for name in values):
        values["offset"] = 0
    yield replace(line, values=values)


_MS = Unit.MILLISECONDS
_ASSEMBLYAI = ("audio_duration", "audio_url", "acoustic_model")
_OTHER_LISTS = ("utterances", "turns", "sentences", "transcript", "entries", "dialogue", "conversation", "messages")

# Of the rows that fit a file, the first that finds speakers is read, or else the first that finds times.
FORMS = (
    Form("AWS Transcribe", "results.items", by_word=True, labels="results.speaker_labels.segments"),
    Form("AWS Transcribe", "results.channel_labels.channels.items", by_word=True),
    Form("AWS Transcribe", "results.audio_segments"),
    Form("AWS Call Analytics", "transcript", ("participants", "job_name")),
    Form("Deepgram", "results.channels.alternatives.0.words", by_word=True, speakers_by_channel=True),
    Form("Deepgram", "results.utterances", speakers_by_channel=True),
    *(Form("AssemblyAI", key, _ASSEMBLYAI, _MS) for key in ("utterances", "sentences", "paragraphs")),
    Form("AssemblyAI", "words", _ASSEMBLYAI, _MS, by_word=True),
    Form("ElevenLabs", "words", ("language_probability",), by_word=True),
    Form("ElevenLabs", "transcripts.words", by_word=True, speakers_by_channel=True),
    Form("FunASR", "sentence_info", unit=_MS, session="key"),
    Form("FunASR", "timestamp", ("key",), _MS, by_word=True, session="key", gather=_funasr_words),
    Form("insanely-fast-whisper", "speakers", ("chunks",), gather=_diarised_chunks),
    *(Form("Whisper-style JSON", key) for key in ("segments", "chunks", "transcription")),
    Form("Label Studio", "annotations", ("data",), machine=False, gather=label_studio.regions),
    Form("Label Studio predictions", "predictions", ("data",), predictions=True, gather=label_studio.regions),
    Form("Label Studio", "transcription", ("annotation_id",), machine=False, gather=label_studio.short_regions),
    Form("NeMo manifest", "text", ("audio_filepath",), machine=False, gather=_nemo_line),
    Form("NeMo predictions", "pred_text", ("audio_filepath",), predictions=True, gather=_nemo_line),
    *(Form("list of turns", key, unit=Unit.EITHER, machine=False) for key in _OTHER_LISTS),
    Form("FunASR", "", ("key",), Unit.EITHER, session="key"),
    Form("VibeVoice", "", ("Content",)),
    # Otoscope stores its own turns in this form, and they must read back unchanged.
    Form("SegLST", "", ("session_id", "words"), machine=False, names_in_text=False),
    Form("list of turns", "", unit=Unit.EITHER, machine=False),
    Form("list of words", "words", unit=Unit.EITHER, by_word=True),
)
