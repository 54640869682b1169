"""A table of turns, such as Whisper's TSV."""

import csv
import re

from otoscope.suites.tables.rows import HEADER_WITHIN
from otoscope.suites.transcripts import unread
from otoscope.suites.transcripts.contents import Corpus, lines_of
from otoscope.suites.transcripts.documents import corpus_of
from otoscope.suites.transcripts.entries import TEXT_KEYS, entry_of, read_turns, states_unit
from otoscope.suites.transcripts.json_forms import Form
from otoscope.suites.transcripts.times import could_be_milliseconds

_HEADER = re.compile(rf'(^|[\t,;|]) *"?({"|".join(TEXT_KEYS)})"? *($|[\t,;|])', re.I)


def read_table_of_turns(text: str) -> Corpus:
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
    header = rows[0][1]
    if wrong := next((place for place, cells in rows if len(cells) < len(header) or any(cells[len(header) :])), None):
        raise ValueError(f"{wrong}: does not have the header's {len(header)} cells; fix it")
    body = {place: dict(zip(header, cells, strict=False)) for place, cells in rows[1:] if cells != header}
    entries = [entry_of(row, place) for place, row in body.items()]
    turns = read_turns(entries)
    unread.require_all_read(list(body.values()), turns)
    milliseconds = not any(map(states_unit, entries)) and could_be_milliseconds(turns)
    return corpus_of(entries, Form("table of turns", "", machine=False), milliseconds=milliseconds)


def _cells(line: str, delimiter: str, number: int) -> list[str]:
    if delimiter == "\t":
        quoted = re.compile(r'"((?:[^"]|"")*)"')
        return [match[1].replace('""', '"') if (match := quoted.fullmatch(cell)) else cell for cell in line.split("\t")]
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise ValueError(f"line {number}: has a stray quotation mark; keep each turn on one line") from None
