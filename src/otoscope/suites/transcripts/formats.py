"""Which reader a transcript file needs."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from otoscope.storage.files import from_json
from otoscope.suites.cells import without_colours
from otoscope.suites.text import read_text
from otoscope.suites.transcripts import kaldi
from otoscope.suites.transcripts.contents import Contents, lines_of
from otoscope.suites.transcripts.ctm import read_ctm
from otoscope.suites.transcripts.elan import read_elan
from otoscope.suites.transcripts.lhotse import is_lhotse, read_lhotse
from otoscope.suites.transcripts.plain import read_plain
from otoscope.suites.transcripts.rttm import read_rttm
from otoscope.suites.transcripts.seglst import read_seglst
from otoscope.suites.transcripts.srt import read_srt
from otoscope.suites.transcripts.stm import read_stm
from otoscope.suites.transcripts.textgrid import read_textgrid
from otoscope.suites.transcripts.webvtt import read_webvtt
from otoscope.suites.transcripts.whisper import read_whisper_json, read_whisper_table


def read_value(value: Any) -> Contents:
    """Parsed JSON, from a file or a suite's cell."""
    if isinstance(value, dict) and not is_lhotse(value) and value.keys().isdisjoint({"start", "start_time"}):
        return read_whisper_json(value)
    entries = value if isinstance(value, list) else [value]
    return read_lhotse(entries) if entries and is_lhotse(entries[0]) else read_seglst(entries)


def _read_json(text: str) -> Contents:
    try:
        value = from_json(text)
    except ValueError as error:
        if getattr(error, "msg", None) != "Extra data":
            raise ValueError(f"is not valid JSON ({error}); mend that place") from None
        value = []
        for number, line in lines_of(text):
            try:
                value += [from_json(line)] if line.strip() else []
            except ValueError:
                raise ValueError(f"line {number}: is not valid JSON; write one whole object on each line") from None
    return read_value(value)


READERS: dict[str, Callable[[str], Contents]] = {
    **dict.fromkeys((".json", ".jsonl", ".seglst"), _read_json),
    **dict.fromkeys((".txt", ".lab"), read_plain),
    **dict.fromkeys((".tsv", ".csv"), read_whisper_table),
    ".srt": read_srt,
    ".vtt": read_webvtt,
    ".textgrid": read_textgrid,
    ".eaf": read_elan,
    ".stm": read_stm,
    ".ctm": read_ctm,
    ".rttm": read_rttm,
}

# Under another name, such as .txt, their times and labels would be shown to a model as words.
_BEGINNINGS = {
    r"WEBVTT": ".vtt",
    r"\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->": ".srt",
    r'File type = "ooTextFile': ".textgrid",
    r"SPEAKER\s+\S+\s+\S+\s+[\d.]+\s+[\d.]+\s+<NA>": ".rttm",
    r"start\tend\t": ".tsv",
    r'\[?\s*\{\s*"': ".json",
}


def _text_of(path: Path) -> str:
    # Terminals and fixed-width exports leave these, which would make a recording's name another one.
    return without_colours(read_text(path)).replace("\0", "")


def read_file(path: Path, require_inside: Callable[[Path], None]) -> Contents:
    """`require_inside` is asked about each file that a folder holds."""
    if path.is_dir() or path.name in kaldi.FILES:
        folder = path if path.is_dir() else path.parent
        files = [folder / name for name in kaldi.FILES if (folder / name).exists() or name == path.name]
        for file in files:
            require_inside(file)
        return kaldi.read_kaldi({file.name: _text_of(file) for file in files})
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in READERS and path.exists():
        raise ValueError(f"is in no format that is read; save it as one of {', '.join(READERS)}")
    text = _text_of(path)
    if not text.strip() and suffix not in (".txt", ".lab", ".srt", ".ctm"):
        raise ValueError("is empty; export it again")
    suffix = next((kind for start, kind in _BEGINNINGS.items() if re.match(start, text[:500].lstrip())), suffix)
    return READERS[suffix](text)
