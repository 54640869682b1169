"""Big Bench Audio: reasoning puzzles from BIG-Bench Hard, read aloud."""

from collections.abc import Iterator
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item
from otoscope.core.target import ShortAnswer
from otoscope.core.transcript import Transcript, Turn
from otoscope.suites.cells import is_blank
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import tags_of, text_of
from otoscope.suites.importers.release import Release

_LAYOUTS = ("data/train-*.parquet", "train-*.parquet", "metadata.jsonl")
_QUESTION = "Answer the question that the speaker asks."
"""The same for every item: the puzzle itself must come only through the sound or its transcript."""


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    recordings, untranscribed = Recordings(release), 0
    for found in questions(records(release, _LAYOUTS), lambda record: _item(record, recordings)):
        untranscribed += isinstance(found, ImportedQuestion) and found.item.transcript is None
        yield found
    if untranscribed:
        message = f"has no transcript for {untranscribed} of the questions, which oracle will skip"
        yield Problem(str(release.folder), message, warning=True)


def _item(record: dict[str, Any], recordings: Recordings) -> Item:
    item_id, answer = text_of(record, "id"), text_of(record, "official_answer")
    audio = recordings.of(record, "audio", "file_name")
    return Item(
        id=item_id,
        question=_QUESTION,
        target=ShortAnswer(answer),
        audio=audio,
        transcript=None if is_blank(record.get("transcript")) else Transcript((Turn(text_of(record, "transcript")),)),
        cluster=audio.stem,
        tags=tags_of(record, "category"),
    )


IMPORTER = Importer(
    name="big-bench-audio",
    repo="fixie-ai/big_bench_audio",
    files=_LAYOUTS[:1],
    terms="The questions are BIG-Bench Hard's, voiced by Artificial Analysis; read the data set's page before use.",
    read=_read,
    scoring="The official rules need a judge: --rules big-bench-audio needs --judge MODEL",
)
