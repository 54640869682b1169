"""Which reader a transcript file needs."""

import re
from collections.abc import Callable
from pathlib import Path

from otoscope.storage.files import from_json
from otoscope.suites.cells import without_colours
from otoscope.suites.text import read_text
from otoscope.suites.transcripts import kaldi
from otoscope.suites.transcripts.captions import read_srt, read_webvtt
from otoscope.suites.transcripts.contents import Contents, lines_of
from otoscope.suites.transcripts.ctm import read_ctm
from otoscope.suites.transcripts.documents import read_value
from otoscope.suites.transcripts.elan import read_elan
from otoscope.suites.transcripts.plain import read_plain
from otoscope.suites.transcripts.rttm import read_rttm
from otoscope.suites.transcripts.stm import read_stm
from otoscope.suites.transcripts.table import read_table_of_turns
from otoscope.suites.transcripts.textgrid import read_textgrid


def _read_json(text: str) -> Contents:
    try:
        value = from_json(text)
    except ValueError as error:
        if getattr(error, "msg", None) != "Extra data":
            raise ValueError(f"is not valid JSON ({error}); fix that place") from None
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
    **dict.fromkeys((".tsv", ".csv"), read_table_of_turns),
    ".srt": read_srt,
    ".vtt": read_webvtt,
    ".textgrid": read_textgrid,
    ".eaf": read_elan,
    ".stm": read_stm,
    ".ctm": read_ctm,
    ".rttm": read_rttm,
}
_NAMES = {".srt": "SubRip", ".vtt": "WebVTT", ".textgrid": "TextGrid", ".eaf": "ELAN"}

# Under another name, such as .txt, their times and labels would be shown to a model as words.
_BEGINNINGS = {
    r"WEBVTT": ".vtt",
    r"\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->": ".srt",
    r'File type = "ooTextFile': ".textgrid",
    r"SPEAKER\s.+\s\S+\s+[\d.]+\s+[\d.]+\s+<NA>": ".rttm",
    r"start\tend\t": ".tsv",
    r"\d+(?:\.\d+)?\t\d+(?:\.\d+)?\t": ".txt",
    r'\[?\s*\{\s*"': ".json",
}


def _text_of(path: Path) -> str:
    # Terminals and fixed-width exports leave these, which would make a recording's name another one.
    return without_colours(read_text(path)).replace("\0", "")


def read_file(path: Path, require_inside: Callable[[Path], None]) -> tuple[Contents, str]:
    """With the name of its format. `require_inside` is asked about each file that a folder holds."""
    if path.is_dir() or path.name in kaldi.FILES:
        folder = path if path.is_dir() else path.parent
        files = [folder / name for name in kaldi.FILES if (folder / name).exists() or name == path.name]
        for file in files:
            require_inside(file)
        return kaldi.read_kaldi({file.name: _text_of(file) for file in files}), "Kaldi"
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in READERS and path.exists():
        raise ValueError(f"is in no format that is read; save it as one of {', '.join(READERS)}")
    text = _text_of(path)
    if not text.strip() and suffix not in (".txt", ".lab", ".srt", ".ctm"):
        raise ValueError("is empty; export it again")
    return read_as(text, suffix)


def read_as(text: str, suffix: str) -> tuple[Contents, str]:
    """With the name of its format. How the text begins outweighs `suffix`."""
    suffix = next((kind for start, kind in _BEGINNINGS.items() if re.match(start, text[:500].lstrip())), suffix)
    return READERS[suffix](text), _NAMES.get(suffix, suffix[1:].upper())
