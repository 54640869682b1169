"""MMAU's test-mini: questions on speech, sounds and music. A folder with only the test split gives that."""

import re
from collections.abc import Iterator
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item, Key
from otoscope.core.target import LETTERS, text_target, withheld_target
from otoscope.suites.cells import unpack
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import tags_of, text_of
from otoscope.suites.importers.release import Release
from otoscope.suites.importers.text_key import choices_of, keyed

_LAYOUTS = ("test_mini*.parquet", "data/test_mini*.parquet", "mmau-test-mini.json")
TEST_LAYOUTS = ("test.parquet", "data/test-*.parquet", "mmau-test.json")
TEST_ARCHIVES = ("test-audios.t*", "test-audios.zip")


def read_test(release: Release) -> Iterator[ImportedQuestion | Problem]:
    recordings = Recordings(release, TEST_ARCHIVES)
    yield from questions(records(release, TEST_LAYOUTS), lambda record: _item(record, recordings, withheld=True))
    yield from recordings.problems


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    if any(map(release.names, TEST_LAYOUTS)) and not any(map(release.names, _LAYOUTS)):
        yield from read_test(release)
        return
    recordings = Recordings(release, ["test-mini-audios.t*", "test-mini-audios.zip"])
    yield from questions(records(release, _LAYOUTS), lambda record: _item(record, recordings))
    yield from recordings.problems


def _item(record: dict[str, Any], recordings: Recordings, *, withheld: bool = False) -> Item:
    key = Key("" if withheld else text_of(record, "answer"), choices_of(record.get("choices")))
    if "instruction" in record:
        if not isinstance(others := unpack(record.get("other_attributes")), dict):
            raise ValueError("other_attributes is missing or not a JSON object")
        record, key = others | record | {"question": text_of(record, "instruction")}, _unlettered(key)
    item_id, question = text_of(record, "id"), text_of(record, "question")
    audio = recordings.of(record, "audio_id", "audio", "context")
    item = Item(
        id=item_id,
        question=question,
        target=withheld_target(key.options, "mmau") if withheld else text_target("", key.options),
        audio=audio,
        cluster=text_of(record, "audio_id") if record.get("audio_id") else audio.stem,
        tags=tags_of(record, "task", "category", "sub-category", "difficulty", "dataset"),
    )
    return item if withheld else keyed(item, key)


def _unlettered(key: Key) -> Key:
    """The hub's copy writes "(A) Man" where the authors' file, which their script scores, has "Man"."""
    if not all(option.startswith(f"({letter})") for letter, option in zip(LETTERS, key.options, strict=False)):
        return key
    answer, *options = (re.sub(r"^\([A-Z]\)\s*(?=\S)", "", text) for text in (key.answer, *key.options))
    return Key(answer, tuple(options))


IMPORTER = Importer(
    name="mmau",
    repo="gamma-lab-umd/MMAU-test-mini",
    files=_LAYOUTS[:2],
    terms="The recordings come from other data sets, each with its own terms; read the data set's page before use.",
    read=_read,
)
