"""Writing items as a JSON Lines suite that reads back as the same items."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from otoscope.core.item import CorrectionsLink, Item
from otoscope.core.transcript import Origin, Transcript
from otoscope.storage.files import digest_of, replacing, to_json
from otoscope.suites.excerpts import excerpt_fields, in_file_time
from otoscope.suites.history import history_row
from otoscope.suites.targets import target_row
from otoscope.suites.tools import tools_row

_TRANSCRIPTS = ("transcript", "asr_transcript")


def write_suite(path: Path, items: Sequence[Item]) -> None:
    """A transcript that several items share is written once, as SegLST in `NAME.transcripts/` beside the suite."""
    whole = [item for item in items if not item.excerpt]
    files = _write_shared(path, [each for item in whole for name in _TRANSCRIPTS if (each := getattr(item, name))])
    with replacing(path) as file:
        for item in items:
            shared = {name: files[key] for name in _TRANSCRIPTS if (key := id(getattr(item, name))) in files}
            shared = {} if item.excerpt else shared
            cleared: dict[str, Any] = dict.fromkeys(shared)
            file.write(to_json(as_row(replace(item, **cleared), path.parent) | shared))


def _write_shared(suite: Path, transcripts: Sequence[Transcript]) -> dict[int, str]:
    """The file of each that is used more than once, by identity: hashing a transcript reads all its turns."""
    uses = Counter(map(id, transcripts))
    alike: dict[tuple[Transcript, Origin], list[int]] = {}
    for key, transcript in {id(each): each for each in transcripts}.items():
        alike.setdefault((transcript, transcript.origin), []).append(key)
    files: dict[int, str] = {}
    for (transcript, _), keys in alike.items():
        if sum(uses[key] for key in keys) > 1:
            files |= dict.fromkeys(keys, _write_transcript(suite, transcript))
    return files


def as_row(item: Item, folder: Path) -> dict[str, Any]:
    """The fields that differ from their defaults, for a suite in `folder`."""
    item = in_file_time(item)
    evidence = {"audio": item.evidence.audio, "video": item.evidence.video}
    row = {
        "id": item.id,
        "audio": item.audio and relative_path(item.audio, folder),
        "video": item.video and relative_path(item.video, folder),
        **excerpt_fields(item.excerpt),
        "question": item.question,
        "history": history_row(item, lambda path: relative_path(path, folder)),
        "tools": tools_row(item.tools),
        **target_row(item.target),
        # An empty list would read as an empty cell, and a silent recording has a transcript all the same.
        "transcript": item.transcript and (_turns(item.transcript) or "[]"),
        "asr_transcript": item.asr_transcript and (_turns(item.asr_transcript) or "[]"),
        "transcript_corrections": item.corrections and typed_link(item.corrections, folder),
        "cluster": item.cluster,
        "pair": item.pair,
        "text_sufficient": None if item.text_sufficient else False,
        "clips": [{"label": clip.label, "start": clip.span.start, "end": clip.span.end} for clip in item.clips],
        "clips_only": item.clips_only or None,
        "evidence": {name: [[span.start, span.end] for span in spans] for name, spans in evidence.items() if spans},
        "language": item.language,
        "condition": item.condition,
        "dimension_weight": item.dimension_weight,
        "published_key": item.published and {"answer": item.published.answer, "options": item.published.options},
        "tags": dict(item.tags),
    }
    return {name: value for name, value in row.items() if value not in (None, "", [], {}) or name == "calls"}


def typed_link(link: CorrectionsLink, folder: Path) -> str:
    return relative_path(link.path, folder) + f"#{link.revision}" * bool(link.revision)


def _turns(transcript: Transcript) -> list[dict[str, Any]]:
    return [
        ({"speaker": turn.speaker} if turn.speaker else {})
        | ({"start_time": turn.span.start, "end_time": turn.span.end} if turn.span else {})
        | {"words": turn.text}
        | ({"doubtful": True} if turn.doubtful else {})
        | ({} if transcript.origin is Origin.GIVEN else {"transcript_origin": transcript.origin})
        for turn in transcript.turns
    ]


def _write_transcript(suite: Path, transcript: Transcript) -> str:
    """Named by its content, so that the suite which is being replaced keeps its own."""
    turns = _turns(transcript)
    session = digest_of(turns)[:16]
    path = suite.with_suffix(".transcripts") / f"{session}.json"
    with replacing(path) as file:
        file.write(to_json([{"session_id": session} | turn for turn in turns], indent=1))
    return relative_path(path, suite.parent)


def relative_path(path: Path, folder: Path) -> str:
    # The file's own name is kept, link or not: a hub cache's targets are bare hashes.
    real = Path(os.path.realpath(path.parent), path.name)
    try:
        typed = Path(os.path.relpath(real, os.path.realpath(folder))).as_posix()
    except ValueError:  # Windows has no relative path to another drive.
        return real.as_posix()
    return f"./{typed}" if typed.startswith(("~", "[", "{", " ")) else typed
