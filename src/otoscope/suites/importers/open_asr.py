"""The English test sets of the Open ASR Leaderboard: short utterances to transcribe."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item
from otoscope.core.target import Transcription
from otoscope.core.transcript import Transcript, Turn
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import numbered, questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import text_of
from otoscope.suites.importers.release import Release

_SETS = {
    "ami_cleaned": ("ami_cleaned/test*.parquet", r"AMI_[^_]+"),
    "gigaspeech_cleaned": ("gigaspeech_cleaned/test*.parquet", r".+(?=_S\d+)"),
    "librispeech_clean": ("librispeech/test.clean*.parquet", r"\d+(?=-)"),
    "librispeech_other": ("librispeech/test.other*.parquet", r"\d+(?=-)"),
    "spgispeech": ("spgispeech/test*.parquet", r".+(?=/)"),
    "voxpopuli_cleaned_aa": ("voxpopuli_cleaned_aa/test*.parquet", r".+(?=_\d+$)"),
}
"""Each one's files, and the start of an id that names the meeting, reader, call or speech that it was cut from."""


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    recordings = Recordings(release)
    for name, (files, _) in _SETS.items():
        if release.names(files):
            yield from questions(numbered(records(release, [files])), partial(_item, name, recordings))
        else:
            yield Problem(release.place(files), f"is missing, so the mean will be without {name}", warning=True)


def _item(name: str, recordings: Recordings, record: dict[str, Any]) -> Item:
    if not isinstance(said := record.get("text"), str):
        raise ValueError("text is missing or not text")
    own = text_of(record, "id")
    source = re.match(_SETS[name][1], own)
    return Item(
        id=f"{name}/{own}",
        question="",
        target=Transcription(),
        audio=recordings.of(record, "audio"),
        transcript=Transcript((Turn(said.strip()),) if said.strip() else ()),
        cluster=f"{name}/{source[0] if source else own}",
        tags={"set": name},
    )


IMPORTER = Importer(
    name="open-asr",
    repo="hf-audio/open-asr-leaderboard",
    files=tuple(files for files, _ in _SETS.values()),
    terms="Each set has its own terms, and GigaSpeech's and SPGISpeech's must be accepted; read the data set's page.",
    read=_read,
)
