"""The JSON and TSV of Whisper and its kin: WhisperX, faster-whisper, whisper.cpp and the transformers pipeline."""

import csv
import re
from dataclasses import replace
from typing import Any

from otoscope.core.span import Span
from otoscope.core.transcript import Turn
from otoscope.suites.tables.rows import HEADER_WITHIN, field_name
from otoscope.suites.transcripts.contents import Corpus, Reading, Single, at, lines_of
from otoscope.suites.transcripts.seglst import read_seglst, read_turn

_HEADER = re.compile(r'(^|[\t,;|]) *"?(text|words|transcript)"? *($|[\t,;|])', re.I)
_FASTEST_SPEECH = 100
"""Characters a second. Speech has about 15, and seconds that are taken for milliseconds give thousands."""


def read_whisper_json(document: dict[str, Any]) -> Single:
    name = next((name for name in ("segments", "chunks", "transcription") if document.get(name)), "")
    if not isinstance(segments := document.get(name), list):
        if isinstance(text := document.get("text"), str):
            return Single(Reading([Turn(text.strip())]))
        if [] in (document.get("segments"), document.get("transcription")):
            return Single(Reading(()))
        raise ValueError("is neither Whisper's JSON, which has segments, nor a list of turns; convert it to one")
    turns, words, all_timed = [], [], True
    for number, segment in enumerate(segments, 1):
        with at(f"{name} entry {number}"):
            turns.append(turn := _turn(segment))
            own = _words(segment.get("words"), turn)
        words += own
        all_timed &= "".join(word.text for word in own).replace(" ", "") == turn.text.replace(" ", "")
    return Single(Reading(turns, words if all_timed else ()))


def _turn(segment: Any) -> Turn:
    if isinstance(segment, dict) and isinstance(times := segment.get("timestamp"), list):
        segment = segment | dict(zip(("start", "end"), times, strict=False))
    elif isinstance(segment, dict) and isinstance(times := segment.get("timestamps"), dict):
        segment = segment | {"start": times.get("from"), "end": times.get("to")}
    return read_turn(segment)[1]


def _words(entries: Any, turn: Turn) -> list[Turn]:
    words: list[Turn] = []
    for entry in entries if isinstance(entries, list) and turn.span else ():
        word = _turn({"text": entry.get("word")} | entry if isinstance(entry, dict) else entry)
        # WhisperX leaves numerals without times.
        words.append(replace(word, span=word.span or (words[-1] if words else turn).span))
    return words


def read_whisper_table(text: str) -> Corpus:
    """Whisper's times are whole milliseconds; a table that a person made has seconds or mm:ss."""
    numbered = [(number, line) for number, line in lines_of(text) if line.strip(" \t,;")]
    headers = [position for position, (_, line) in enumerate(numbered[: HEADER_WITHIN + 1]) if _HEADER.search(line)]
    if not headers:
        raise ValueError("has no header with a column named text; begin it with start, end and text")
    # A title that only says "Transcript" is not the header.
    numbered = numbered[next((each for each in headers if re.search(r"\w\W+\w", numbered[each][1])), headers[0]) :]
    delimiter = next((each for each in "\t;|" if each in numbered[0][1]), ",")
    # Whisper quotes nothing, so a quotation mark is a spreadsheet's only if it encloses the whole cell.
    rows = [(f"line {number}", _cells(line, delimiter, number)) for number, line in numbered]
    header = [field_name(name) for name in rows[0][1]]
    if wrong := next((place for place, cells in rows if len(cells) < len(header) or any(cells[len(header) :])), None):
        raise ValueError(f"{wrong}: does not have the header's {len(header)} cells; mend it")
    body = [(place, dict(zip(header, cells, strict=False))) for place, cells in rows[1:] if cells != rows[0][1]]
    corpus = read_seglst([entry for _, entry in body], [place for place, _ in body])
    turns = [turn for reading in corpus.recordings.values() for turn in reading.turns]
    if ":" in "".join(entry.get("end", "") for _, entry in body) or not _in_milliseconds(turns):
        return corpus
    scaled = {name: Reading(list(map(_from_milliseconds, each.turns))) for name, each in corpus.recordings.items()}
    return replace(corpus, recordings=scaled)


def _in_milliseconds(turns: list[Turn]) -> bool:
    spans = [turn.span for turn in turns if turn.span]
    seconds = sum(span.duration for span in spans) / 1000
    whole = all(edge == int(edge) for span in spans for edge in (span.start, span.end))
    return whole and sum(len(turn.text) for turn in turns) < _FASTEST_SPEECH * seconds


def _from_milliseconds(turn: Turn) -> Turn:
    return replace(turn, span=turn.span and Span(turn.span.start / 1000, turn.span.end / 1000))


def _cells(line: str, delimiter: str, number: int) -> list[str]:
    if delimiter == "\t":
        quoted = re.compile(r'"((?:[^"]|"")*)"')
        return [match[1].replace('""', '"') if (match := quoted.fullmatch(cell)) else cell for cell in line.split("\t")]
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise ValueError(f"line {number}: has a stray quotation mark; keep each turn on one line") from None
