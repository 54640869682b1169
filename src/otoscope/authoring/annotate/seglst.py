"""The fields that annotations add to SegLST: labels, cut and doubtful turns, and the machine that wrote the words."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from otoscope.authoring.annotate.annotation import Segment, labels_in
from otoscope.core.transcript import Turn
from otoscope.storage.files import from_json, to_json
from otoscope.suites.text import read_text
from otoscope.suites.transcripts.documents import written_by_machine
from otoscope.suites.transcripts.entries import entry_of, read_turn

_CUT = ("cut", "cut_at_clip_start", "cut_at_clip_end")


def with_fields(turns: Sequence[Turn], path: Path, session: str) -> tuple[list[Segment], str | None]:
    """`turns`, which were read from `path`, with what else it says of them; and the machine that it names."""
    content = _content(path)
    if content and written_by_machine(content):
        return [
            Segment(turn.span, turn.text, turn.speaker) for turn in turns if turn.span
        ], f"a recogniser ({path.name})"
    records: dict[object, dict[str, Any]] = {}
    for record in content if isinstance(content, list) else ():
        try:
            turn = read_turn(entry := entry_of(record, ""))
        except ValueError:  # Another format's record, which its own reader has accepted.
            continue
        start = turn.span and turn.span.start
        for key in ((start, turn.text, turn.speaker), (start, turn.text)):
            if entry.session == session or key not in records:
                records[key] = record
    segments, machine = [], None
    for turn in turns:
        assert turn.span
        start = turn.span.start
        record = records.get((start, turn.text, turn.speaker)) or records.get((start, turn.text), {})
        marks = {name for name, value in record.items() if str(value).lower() in ("true", "1")}
        cut, doubtful = bool(marks.intersection(_CUT)), "doubtful" in marks
        segments.append(Segment(turn.span, turn.text, turn.speaker, labels_in(record), cut, doubtful))
        machine = machine or record.get("words_by")
    return segments, str(machine) if machine else None


def _content(path: Path) -> Any:
    if not path.name.lower().removesuffix(".gz").endswith((".json", ".jsonl", ".seglst")):
        return None
    text = read_text(path)
    try:
        return from_json(text)
    except ValueError:
        return [from_json(line) for line in text.replace("\ufeff", "").split("\n") if line.strip()]


def as_seglst(session: str, segments: Sequence[Segment], words_by: str | None) -> bytes:
    """`words_by` stands on every turn, so that a copy of the file cannot pass for a person's transcript."""
    records = [
        {"session_id": session}
        | ({"speaker": segment.speaker} if segment.speaker else {})
        | {"start_time": round(segment.span.start, 3), "end_time": round(segment.span.end, 3), "words": segment.text}
        | dict(segment.labels)
        | ({"cut": True} if segment.cut else {})
        | ({"doubtful": True} if segment.doubtful else {})
        | ({"words_by": words_by} if words_by else {})
        for segment in segments
    ]
    return to_json(records, indent=1)
