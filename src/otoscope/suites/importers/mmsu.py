"""MMSU: perception of and reasoning about spoken language, from phonemes to rhetoric."""

from collections.abc import Iterator
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item
from otoscope.core.target import text_target
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import tags_of, text_of
from otoscope.suites.importers.release import Release
from otoscope.suites.importers.text_key import key_in_columns, keyed, with_column_warnings

_LAYOUTS = ("data/train-*.parquet", "train-*.parquet")


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    recordings = Recordings(release)
    return with_column_warnings(questions(records(release, _LAYOUTS), lambda record: _item(record, recordings)))


def _item(record: dict[str, Any], recordings: Recordings) -> Item:
    key, options = key_in_columns(record)
    item_id, question = text_of(record, "id"), text_of(record, "question")
    audio = recordings.of(record, "audio", "audio_path")
    tags = tags_of(record, "category", "sub-category", "sub-sub-category", "linguistics_sub_discipline")
    item = Item(
        id=item_id,
        question=question,
        target=text_target("", options),
        audio=audio,
        cluster=audio.stem,
        tags=tags_of(record, task="task_name") | tags,
    )
    return keyed(item, key)


IMPORTER = Importer(
    name="mmsu",
    repo="ddwang2000/MMSU",
    files=_LAYOUTS[:1],
    terms="Many recordings come from other data sets, each with its own terms; read the data set's page before use.",
    read=_read,
)
