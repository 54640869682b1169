"""Daily-Omni: what is heard and what is seen at the same moment, in everyday videos."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item
from otoscope.core.target import text_target
from otoscope.storage.files import digest_of
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import keyed_kinds, keyed_position, options_of, tags_of, text_of
from otoscope.suites.importers.release import Release

_QUESTIONS, _ARCHIVE = "qa.json", "Videos.tar"


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    recordings, without_wav = Recordings(release, [_ARCHIVE]), 0
    for found in questions(records(release, [_QUESTIONS]), lambda record: _item(record, recordings)):
        without_wav += isinstance(found, ImportedQuestion) and found.item.audio is None
        yield found
    yield from recordings.problems
    if without_wav:
        message = f"lacks the _audio.wav of {without_wav} of the questions; the video's own audio is used"
        yield Problem(release.place("Videos"), message, warning=True)


def _item(record: dict[str, Any], recordings: Recordings) -> Item:
    video_id, question, options = text_of(record, "video_id"), text_of(record, "Question"), options_of(record, "Choice")
    right = keyed_position(record, options, "Answer")
    stem, audio = f"Videos/{video_id}/{video_id}", None
    video = recordings.named(f"{stem}_video.mp4")
    with suppress(ValueError):
        audio = recordings.named(f"{stem}_audio.wav")
    return Item(
        id=f"{video_id}-{digest_of([question, options])[:8]}",
        question=question,
        target=text_target(options[right], options, keyed_kinds(options, right)),
        audio=audio,
        video=video,
        cluster=video_id,
        tags=tags_of(record, "video_category", "video_duration", task="Type"),
    )


IMPORTER = Importer(
    name="daily-omni",
    repo="liarliar/Daily-Omni",
    files=(_QUESTIONS, _ARCHIVE),
    terms="The videos are cut from YouTube's; read the terms on the data set's page before use.",
    read=_read,
)
