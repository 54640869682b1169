"""MMAR: reasoning over speech, sounds, music and their mixtures."""

from collections.abc import Iterator
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item, Key
from otoscope.core.language import detect_language
from otoscope.core.target import text_target
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import tags_of, text_of
from otoscope.suites.importers.release import Release
from otoscope.suites.importers.text_key import choices_of, keyed

_ARCHIVE = "mmar-audio.tar.gz"


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    recordings = Recordings(release, [_ARCHIVE])
    listed = records(release, ["MMAR-meta.json", "MMAR-meta.jsonl"])
    yield from questions(listed, lambda record: _item(record, recordings))
    yield from recordings.problems


def _item(record: dict[str, Any], recordings: Recordings) -> Item:
    """Without `thinking`, `cue` and `rubric`, which give the answer away and are no transcript."""
    key = Key(text_of(record, "answer"), choices_of(record.get("choices")))
    item_id, question = text_of(record, "id"), text_of(record, "question")
    audio = recordings.of(record, "audio_path")
    item = Item(
        id=item_id,
        question=question,
        target=text_target("", key.options),
        audio=audio,
        cluster=audio.stem,
        language=detect_language(question),
        tags=tags_of(record, "modality", "category", "sub-category", "language"),
    )
    return keyed(item, key)


IMPORTER = Importer(
    name="mmar",
    repo="BoJack/MMAR",
    files=("MMAR-meta.json*", _ARCHIVE),
    terms="The recordings are cut from online videos; read the terms on the data set's page before use.",
    read=_read,
)
