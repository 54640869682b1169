"""AIR-Bench Foundation: multiple-choice questions in 19 tasks on speech, sounds and music."""

from collections.abc import Iterator
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item
from otoscope.core.target import text_target
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import numbered, questions, records
from otoscope.suites.importers.record import text_of
from otoscope.suites.importers.release import Release
from otoscope.suites.importers.text_key import key_in_columns, keyed, with_column_warnings

_LIST = "Foundation_meta.json"
_MODALITIES = {"Music": "music"} | dict.fromkeys(("Speech", "Speaker", "Spoken", "Synthesized"), "speech")
"""By the first word of a task's name. The other tasks are about sounds."""


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    root = "" if release.names(_LIST) else "Foundation/"
    listed = numbered(records(release, [_LIST, f"Foundation/{_LIST}"]), "uniq_id")
    return with_column_warnings(questions(listed, lambda record: _item(record, release, root)))


def _item(record: dict[str, Any], release: Release, root: str) -> Item:
    key, options = key_in_columns(record)
    item_id, question = text_of(record, "uniq_id"), text_of(record, "question")
    task, dataset, name = (text_of(record, field) for field in ("task_name", "dataset_name", "path"))
    # The list names this task's files .wav, and the release has them as .flac.
    stored = name.removesuffix(".wav") + ".flac" if task == "Audio_Grounding" and name.endswith(".wav") else name
    item = Item(
        id=item_id,
        question=question,
        target=text_target("", options),
        audio=release.file(f"{root}{task}_{dataset}/{stored}"),
        # Each task has its own copy of a recording that several ask about.
        cluster=f"{dataset}/{name}",
        tags={"task": task, "subset": f"{task}_{dataset}", "modality": _MODALITIES.get(task.split("_")[0], "sound")},
    )
    return keyed(item, key)


IMPORTER = Importer(
    name="air-bench-foundation",
    repo="qyang1021/AIR-Bench-Dataset",
    files=("Foundation/*",),
    terms="Its recordings come from other data sets, some for non-commercial use only; read the data set's page.",
    read=_read,
    scoring="The authors' script gives one accuracy for each task and source: add --by subset",
)
