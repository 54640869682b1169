"""MMSU: perception of and reasoning about spoken language, from phonemes to rhetoric."""

from collections.abc import Iterator
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item, Key
from otoscope.core.target import text_target
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import tags_of, text_of
from otoscope.suites.importers.release import Release
from otoscope.suites.importers.text_key import keyed

_LAYOUTS = ("data/train-*.parquet", "train-*.parquet")
_GAP = "(no option)"
"""Stands for an empty choice before a filled one, which keeps its letter."""


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    recordings = Recordings(release)
    for found in questions(records(release, _LAYOUTS), lambda record: _item(record, recordings)):
        yield found
        if isinstance(found, ImportedQuestion) and (key := found.item.published):
            if _GAP in found.item.options:
                yield Problem(found.place, f"an empty choice before a filled one is shown as {_GAP}", warning=True)
            if found.item.choice.right_options and key.answer not in key.options:
                message = "answer_gt is not exactly a choice, so the official rule takes no reply for right"
                yield Problem(found.place, message, warning=True)


def _item(record: dict[str, Any], recordings: Recordings) -> Item:
    text_of(record, "answer_gt")
    choices = ["" if (choice := record.get(f"choice_{letter}")) is None else str(choice) for letter in "abcd"]
    while choices and not choices[-1].strip():
        choices.pop()
    if len(choices) < 2:
        raise ValueError("fewer than two of choice_a to choice_d are filled")
    item_id, question = text_of(record, "id"), text_of(record, "question")
    audio = recordings.of(record, "audio", "audio_path")
    tags = tags_of(record, "category", "sub-category", "sub-sub-category", "linguistics_sub_discipline")
    item = Item(
        id=item_id,
        question=question,
        target=text_target("", tuple(choice.strip() or _GAP for choice in choices)),
        audio=audio,
        cluster=audio.stem,
        tags=tags_of(record, task="task_name") | tags,
    )
    return keyed(item, Key(str(record["answer_gt"]), tuple(choices)))


IMPORTER = Importer(
    name="mmsu",
    repo="ddwang2000/MMSU",
    files=_LAYOUTS[:1],
    terms="Many recordings come from other data sets, each with its own terms; read the data set's page before use.",
    read=_read,
)
