"""EvaOmni: questions on videos, with the intervals of sound and picture that answer them."""

from collections.abc import Iterator
from typing import Any

from otoscope.core.errors import Problem
from otoscope.core.item import Evidence, Item
from otoscope.core.language import detect_language
from otoscope.core.span import Span
from otoscope.core.target import text_target
from otoscope.scoring.official.evaomni import read_interval
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.record import as_record, keyed_kinds, keyed_position, options_of, text_of
from otoscope.suites.importers.release import Release

_QUESTIONS = "test_file.json"


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    try:
        records = release.json(_QUESTIONS)
        if not isinstance(records, list) or not records:
            raise ValueError("is not a list of questions")
    except ValueError as error:
        yield Problem(release.place(_QUESTIONS), str(error))
        return
    raw = 0
    for number, record in enumerate(records, 1):
        place = f"{release.place(_QUESTIONS)}, record {number}"
        try:
            place += f" (qa_id {text_of(as_record(record), 'qa_id')})"
            item = _item(release, record)
        except ValueError as error:
            yield Problem(place, str(error))
            continue
        yield ImportedQuestion(place, item)
        raw += bool(item.video and item.video.parent.name == "rawvideo")
        for name, spans in (("audio", item.evidence.audio), ("visual", item.evidence.video)):
            if not spans:
                yield Problem(place, f"evidence.{name} is empty, so that modality is not scored", warning=True)
    if raw:
        message = f"lacks the video of {raw} of the questions; rawvideo is used, which the paper's figures are not from"
        yield Problem(release.place("resized_video"), message, warning=True)


def _item(release: Release, record: dict[str, Any]) -> Item:
    video_id = text_of(record, "video_id").zfill(3)
    try:
        video = release.first(f"resized_video/{video_id}.mp4", f"rawvideo/{video_id}.mp4")
    except ValueError as error:
        raise ValueError(f"video_id: {error}") from None
    question, options = text_of(record, "question"), options_of(record)
    right = keyed_position(record, options)
    return Item(
        id=text_of(record, "qa_id"),
        question=question,
        target=text_target(options[right], options, keyed_kinds(options, right)),
        video=release.file(video),
        evidence=Evidence(_intervals(record, "audio"), _intervals(record, "visual")),
        cluster=f"video-{video_id}",
        language=detect_language(question),
        tags={name: text_of(record, name) if record.get(name) else "unknown" for name in ("level", "capability")},
    )


def _intervals(record: dict[str, Any], modality: str) -> tuple[Span, ...]:
    evidence = record.get("evidence")
    entries = evidence.get(modality) if isinstance(evidence, dict) else None
    if not isinstance(entries, list):
        raise ValueError(f"evidence.{modality} is missing or not a list")
    spans = [read_interval(entry) for entry in entries]
    if None in spans:
        raise ValueError(f"evidence.{modality} holds {entries[spans.index(None)]!r}, which is not a time interval")
    return tuple(filter(None, spans))


IMPORTER = Importer(
    name="evaomni",
    repo="VisionXLab/EvaOmni-Dataset",
    files=(_QUESTIONS, "resized_video/*"),
    terms="The authors' MIT licence covers their code only. For the videos and annotations they refer to the data "
    "set's page; read the terms there before use.",
    read=_read,
)
