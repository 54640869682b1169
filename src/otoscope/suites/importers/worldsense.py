"""WorldSense: questions that need both the picture and the sound of a video."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Item
from otoscope.core.target import text_target
from otoscope.core.transcript import Transcript
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import Placed, questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import as_record, keyed_kinds, keyed_position, options_of, tags_of, text_of
from otoscope.suites.importers.release import Release
from otoscope.suites.transcripts import TranscriptReader

_MIRROR, _AUTHORS = "data/test-*.parquet", "worldsense_qa.json"
_VIDEOS, _SUBTITLES = "*video*.zip", "*subtitle*.zip"


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    videos, subtitles = Recordings(release, [_VIDEOS]), Recordings(release, [_SUBTITLES])
    warnings: list[Problem] = []

    @cache
    def transcript(name: str) -> Transcript | None:
        try:
            # Other formats may name further files.
            if (path := subtitles.named(name).absolute()).suffix != ".srt":
                raise ValueError("is not an .srt file")
            reader = TranscriptReader(path.parent)
            words = reader.read_files([f"./{path.name}"], None)
        except ValueError as error:
            warnings.append(Problem(release.place(name), f"{error}; its questions have no transcript", warning=True))
            return None
        warnings.extend(Problem(release.place(name), warning, warning=True) for warning in reader.new_warnings())
        return words

    def item(record: dict[str, Any]) -> Item:
        item_id, question = text_of(record, "index"), text_of(record, "question")
        options = options_of(record, "candidates")
        right, video = keyed_position(record, options), videos.of(record, "video_path")
        return Item(
            id=item_id,
            question=question,
            target=text_target(options[right], options, keyed_kinds(options, right)),
            video=video,
            transcript=transcript(str(record.get("subtitle_path") or f"subtitles/{video.stem}.srt")),
            cluster=video.stem,
            tags=tags_of(record, "task_domain", "domain", "sub_category", "duration", "audio_class", task="task_type"),
        )

    by_authors = release.names(_AUTHORS) and not release.names(_MIRROR)
    yield from questions(_by_video(release) if by_authors else records(release, [_MIRROR, _AUTHORS]), item)
    yield from (*videos.problems, *subtitles.problems, *warnings)


def _by_video(release: Release) -> Iterator[Placed | Problem]:
    """The authors' file as the mirror's rows, which number the questions in this order."""
    try:
        videos = as_record(release.json(_AUTHORS))
    except ValueError as error:
        yield Problem(release.place(_AUTHORS), str(error))
        return
    index = 0
    for video, facts in videos.items():
        place = f"{release.place(_AUTHORS)}, video {video}"
        tasks = [name for name in facts if "task" in name] if isinstance(facts, dict) else []
        if not tasks:
            yield Problem(place, "holds no question")
        for name in tasks:
            added = {"index": index, "video_path": f"videos/{video}.mp4"}
            yield f"{place}, {name}", facts | facts[name] | added if isinstance(facts[name], dict) else None
            index += 1


IMPORTER = Importer(
    name="worldsense",
    repo="lmms-lab/worldsense",
    files=(_MIRROR, _VIDEOS, _SUBTITLES, "subtitles/*"),
    terms="The videos are other people's; read the terms on the data set's page before use.",
    read=_read,
)
