"""MMAU-Pro: choices, open questions and spoken instructions, some about long recordings or several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

from otoscope.core.audio import RATE
from otoscope.core.calls import as_json
from otoscope.core.errors import Problem
from otoscope.core.item import Clip, Item, Key
from otoscope.core.span import Span
from otoscope.core.target import Rubric, ShortAnswer, text_target
from otoscope.media import wav
from otoscope.media.container import Undecodable
from otoscope.media.decode import decode
from otoscope.media.digest import media_digest
from otoscope.scoring.official.mmau_pro import INSTRUCTION, OPEN, instruction_check
from otoscope.storage.cache import Cache
from otoscope.storage.files import digest_of, replacing
from otoscope.suites.cells import is_blank, unpack
from otoscope.suites.importers.base import ImportedQuestion, Importer
from otoscope.suites.importers.listing import numbered, questions, records
from otoscope.suites.importers.media import Recordings
from otoscope.suites.importers.record import tags_of, text_of
from otoscope.suites.importers.release import Release
from otoscope.suites.importers.text_key import choices_of, keyed

_LIST, _ARCHIVE = "test.parquet", "data.zip"
_BLOCK = 30 * RATE


def _read(release: Release) -> Iterator[ImportedQuestion | Problem]:
    recordings, warnings = Recordings(release, [_ARCHIVE]), list[str]()
    listed = numbered(records(release, [_LIST]))
    for found in questions(listed, lambda record: _item(record, recordings, release, warnings)):
        while warnings:
            yield Problem(found.place, warnings.pop(0), warning=True)
        yield found
    yield from recordings.problems


def _item(record: dict[str, Any], recordings: Recordings, release: Release, warnings: list[str]) -> Item:
    item, names = _asked(record, warnings), unpack(record.get("audio_path"))
    names = names if isinstance(names, list) and names else [names]
    paths = [recordings.of({"audio_path": name}, "audio_path") for name in names]
    tags = tags_of(record, "category", "sub-cat", "length_type", "perceptual_skills", "reasoning_skills")
    # Each question has its own copy of a recording that several ask about.
    cluster = media_digest(paths[0])[:16]
    item = replace(item, audio=paths[0], cluster=cluster, tags=tags | {"recordings": str(len(paths))})
    return _with_all(item, paths, release.store, warnings) if len(paths) > 1 else item


def _asked(record: dict[str, Any], warnings: list[str]) -> Item:
    item_id, category = text_of(record, "id"), text_of(record, "category")
    if category == INSTRUCTION:
        name, given = text_of(record, "task_identifier"), unpack(record.get("kwargs")) or {}
        if not isinstance(given, dict):
            raise ValueError("kwargs is not an object")
        if not instruction_check(name):
            warnings.append(f"the authors' script does not know the instruction '{name}', so no reply passes it")
        # A struct has every key that any row has.
        values = {key: value for key, value in given.items() if value is not None}
        criterion = ", ".join(
            [f"Follows the instruction: {name}", *(f"{key} = {each}" for key, each in values.items())]
        )
        question = "Follow the spoken instruction." if is_blank(record.get("question")) else text_of(record, "question")
        target = Rubric.of(criterion)
        return Item(id=item_id, question=question, target=target, published=Key(as_json([name, values]), ()))
    answer, choices = text_of(record, "answer"), unpack(record.get("choices"))
    item = Item(id=item_id, question=text_of(record, "question"), target=ShortAnswer(answer))
    if category == OPEN:
        # Many of these have choices too, which the authors' script does not use.
        criterion = f"Agrees with this answer: {answer}"
        return replace(item, target=Rubric.of(criterion), published=Key(answer, ()))
    if not isinstance(choices, list) or len(choices) < 2:
        return item
    item = replace(item, target=text_target("", choices_of(choices)))
    return keyed(item, Key(str(record["answer"]), tuple(str(choice) for choice in choices if not is_blank(choice))))


def _with_all(item: Item, paths: Sequence[Path], store: Path, warnings: list[str]) -> Item:
    """An item has one file, so they are joined, and the model is sent each one's stretch as a clip of its own."""
    sounds = []
    for path in paths:
        try:
            recording = decode(path, Cache.default())
        except Undecodable as error:
            raise ValueError(f"{path.name} {error}") from None
        sounds.append(recording.audio)
        warnings += [f"{path.name} {warning}" for warning in recording.warnings]
    joined = store / f"{digest_of([sound.key for sound in sounds])[:32]}.wav"
    with replacing(joined, durable=False) as file:
        wav.write(file, chain.from_iterable(wav.read_blocks(sound, _BLOCK) for sound in sounds))
    edges = pairwise(accumulate((sound.length for sound in sounds), initial=0))
    clips = (Clip(f"Audio {number}:", Span(start / RATE, end / RATE)) for number, (start, end) in enumerate(edges, 1))
    return replace(item, audio=joined, clips=tuple(clips), clips_only=True)


IMPORTER = Importer(
    name="mmau-pro",
    repo="gamma-lab-umd/MMAU-Pro",
    files=(_LIST, _ARCHIVE),
    terms="For non-commercial use only (CC BY-NC 4.0), and recordings keep their terms; read the data set's page.",
    read=_read,
    scoring=(
        "The official rules need NV-Embed-v2, which Otoscope does not run: --rules mmau-pro writes mmau-pro.parquet "
        "for the authors' script. Models hear one channel, so the category spatial_audio loses its directions"
    ),
)
