"""From a suite file to items, with every fault that can be seen without the media."""

import os
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from otoscope.core.errors import Problem
from otoscope.core.item import Clip, Evidence, Item
from otoscope.core.language import detect_language
from otoscope.core.suite import Suite
from otoscope.core.transcript import Transcript, TranscriptSource
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of
from otoscope.suites.cells import as_span, as_text, complaints, is_blank, keyword
from otoscope.suites.columns import ColumnMap, MapSpelling
from otoscope.suites.evidence import gather_evidence
from otoscope.suites.excerpts import cut_to_excerpt, excerpt_of
from otoscope.suites.fields import QUESTION_COLUMNS, Fields, field_names, own_name, sort_columns
from otoscope.suites.paths import Folder, real
from otoscope.suites.tables.embedded import EmbeddedPath
from otoscope.suites.tables.read import Row, TableRows, read_table
from otoscope.suites.tables.rows import doubts
from otoscope.suites.targets import RowContext, TargetFields, form_of
from otoscope.suites.text import bad_file
from otoscope.suites.transcripts import TranscriptReader

REPLY_COLUMNS = ("reply", "finish_reason")
"""Columns that a suite scored in place holds beside its items."""
_DIMENSIONS = "acoustic_perception language_reference pragmatic_reasoning logical_reasoning knowledge long_memory"

_M = TypeVar("_M", bound=BaseModel)


def suite_table(path: Path, columns: ColumnMap | None = None, *, embedded: Path | None = None) -> TableRows:
    """The file's rows under the names that they have in it."""
    question = columns and columns.column("question")
    return read_table(path, [question] if question else QUESTION_COLUMNS, embedded=embedded)


def read_suite(
    path: Path,
    table: TableRows | None = None,
    *,
    ignore: Collection[str] = REPLY_COLUMNS,
    map: MapSpelling = None,
    confine: bool = False,
) -> Suite:
    """The sound rows of the file; the others are in `Suite.problems`. Embedded recordings go to the cache."""
    columns, folder = ColumnMap.of(map), Folder.of(path.absolute().parent, confine=confine)
    try:
        folder.require_inside(folder.path / re.sub(r"(?i)(\.xls[xm])#.*", r"\1", path.name))
    except ValueError as error:
        raise bad_file(path, str(error)) from None
    table = table or suite_table(path, columns, embedded=Cache.default().folder(Shelf.MEDIA) / "embedded")
    reader = _RowReader(folder, ignore)
    items = [item for row in columns.on_suite(table, path).rows if (item := reader.read(row))]
    return Suite(path, tuple(items), reader.places, (*table.problems, *reader.problems), reader.transcripts)


def _with_standard_dimension(tags: dict[str, str]) -> dict[str, str]:
    """Layers and verdicts know the standard dimensions by one spelling."""
    name = keyword(tags.get("dimension"))
    return tags | {"dimension": name} if name in _DIMENSIONS.split() else tags


@dataclass(frozen=True)
class _Recording:
    path: Path
    named: Path | None
    """Before its last link is followed: transcripts know it by this name. An embedded recording has none."""
    spelling: str
    """What a derived id is made from, which must not depend on where the suite or the cache lies."""
    cluster: str


class _RowReader:
    def __init__(self, folder: Folder, ignore: Collection[str]) -> None:
        self.places: dict[str, str] = {}
        self.problems: list[Problem] = []
        self.transcripts: dict[tuple[str, str], TranscriptSource] = {}
        self._folder, self._ignore = folder, ignore
        self._transcripts = TranscriptReader(folder)
        self._recordings: dict[str, _Recording] = {}
        self._columns: set[str] = set()
        self._told: set[str] = set()
        self._derived: Counter[str] = Counter()
        self._label = ""
        self._row = Row("", {})

    def read(self, row: Row) -> Item | None:
        self._row, self._label = row, ""
        try:
            values, others = sort_columns(row.values, self._ignore)
            self._label = f"item '{str(values['id']).strip()[:80]}': " if "id" in values else ""
            cells = others | values
            values |= self._silences(row)
            gather_evidence(values, others, self._warn_once)
            if not self._trusts({name: cell for name, cell in cells.items() if name not in others}):
                return None
            form = form_of(values)
            stated = {name: values.pop(name) for name in form.model_fields if name in values}
            fields, target = self._validated(Fields, values), self._validated(form, stated)
            if fields is None or target is None:
                return None
            audio, video = (self._recording(getattr(fields, name), cells.get(name)) for name in ("audio", "video"))
            return self._item(fields, target, audio, video, self._tags(others) | fields.tags)
        except ValueError as error:
            self._report(str(error))
        return None

    def _validated(self, model: type[_M], values: dict[str, Any]) -> _M | None:
        try:
            return model.model_validate(values)
        except ValidationError as error:
            for complaint in complaints(error):
                self._report(complaint)
        return None

    def _silences(self, row: Row) -> dict[str, str]:
        """Transcripts that are given, and empty. A recogniser that wrote nothing has failed, and that must count."""
        given = {own_name(name): value for name, value in row.values.items() if value is not None}
        empty = [name for name in ("transcript", "asr_transcript") if name in given and is_blank(given[name])]
        if "asr_transcript" not in given or not empty:
            return {}
        if row.in_cells:
            self._warn_once(
                f"an empty {empty[-1]} counts as not given; where nothing was said or heard, write [silence]"
            )
            return {}
        self._warn_once(f"an empty {empty[-1]} counts as no speech; where there is no transcript, write null")
        return dict.fromkeys(empty, "[silence]")

    def _report(self, message: str, *, warning: bool = False) -> None:
        self.problems.append(Problem(self._row.place, self._label + message, warning))

    def _warn_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self._report(message, warning=True)

    def _trusts(self, cells: dict[str, Any]) -> bool:
        found = [(name, cell) for name, value in cells.items() for cell in doubts(value)]
        for name, cell in found:
            self._report(f"{name} {cell.doubt}", warning=cell.usable)
        return all(cell.usable for _, cell in found)

    def _recording(self, typed: str | None, cell: object) -> _Recording | None:
        if not typed:
            return None
        if isinstance(cell[0] if isinstance(cell, list) else cell, EmbeddedPath):
            return _Recording(Path(typed), None, Path(typed).name, Path(typed).name)
        if typed not in self._recordings:
            path = real(named := self._folder.locate(typed))
            cluster = path
            with suppress(ValueError):  # Windows has no relative path to another drive.
                cluster = Path(os.path.relpath(path, self._folder.path)) if path.is_absolute() else path
            self._recordings[typed] = _Recording(path, named, typed.replace("\\", "/"), cluster.as_posix())
        return self._recordings[typed]

    def _tags(self, others: dict[str, Any]) -> dict[str, str]:
        tags = {name: as_text(value) for name, value in others.items() if not isinstance(value, dict | list)}
        for name in others.keys() - self._columns:
            if name not in tags:
                self._report(f"'{name}' is neither a field nor a single value, and is not used", warning=True)
            elif near := get_close_matches(name, field_names(), 1, 0.85):
                self._report(f"'{name}' is read as a tag; rename it if you meant '{near[0]}'", warning=True)
        self._columns |= others.keys()
        return tags

    def _item(
        self,
        fields: Fields,
        target: TargetFields,
        audio: _Recording | None,
        video: _Recording | None,
        tags: dict[str, str],
    ) -> Item:
        recording = audio or video
        item_id = self._identify(fields, target, [each.spelling for each in (audio, video) if each])
        item = Item(
            id=item_id,
            question=fields.question,
            target=target.target(RowContext(self._report, self._row.delimiter, bool(fields.published_key))),
            audio=audio.path if audio else None,
            video=video.path if video else None,
            excerpt=excerpt_of(fields.audio_start, fields.audio_end),
            transcript=self._transcript(item_id, "transcript", fields.transcript, recording),
            asr_transcript=self._transcript(item_id, "asr_transcript", fields.asr_transcript, recording),
            cluster=fields.cluster or (recording.cluster if recording else item_id),
            pair=fields.pair,
            text_sufficient=fields.text_sufficient,
            clips=tuple(Clip(clip.label, as_span([clip.start, clip.end])) for clip in fields.clips),
            clips_only=fields.clips_only,
            evidence=Evidence(fields.evidence.audio, fields.evidence.video),
            language=fields.language or detect_language(fields.question),
            condition=fields.condition.lower() if fields.condition else None,
            tags=_with_standard_dimension(tags),
            dimension_weight=fields.dimension_weight,
            published=fields.published_key,
        )
        if item.clips_only and not item.clips:
            self._report("clips_only is true but there are no clips; add them")
        return cut_to_excerpt(item, self._warn_once)

    def _identify(self, fields: Fields, target: TargetFields, media: list[str]) -> str:
        item_id = fields.id
        if not item_id:
            content = fields.model_dump(include={"question", "clips", "condition"}) | target.identity()
            content |= fields.model_dump(include={"audio_start", "audio_end"}, exclude_none=True)
            item_id = digest_of([media, content])[:12]
            self._derived[item_id] += 1
            if (count := self._derived[item_id]) > 1:
                self._report(f"repeats the item at {self.places[item_id]}, and counts again", warning=True)
                item_id = f"{item_id}-{count}"
        if item_id in self.places:
            self._report(f"duplicate id, first used at {self.places[item_id]}; give each item its own")
            # So that this row's other faults are reported at this row.
            item_id = f"{item_id} ({self._row.place.rpartition(':')[2].rpartition(', ')[2]})"
        self.places.setdefault(item_id, self._row.place)
        return item_id

    def _transcript(self, item_id: str, name: str, value: object, recording: _Recording | None) -> Transcript | None:
        if value is None:
            return None
        named = recording.named if recording else None
        try:
            source = self._transcripts.read(value, named, recognised=name == "asr_transcript")
        except ValueError as error:
            self._report(f"{name} {error}")
            return None
        for warning in self._transcripts.new_warnings():
            self._report(f"{name} {warning}", warning=True)
        self.transcripts[item_id, name] = source
        return source.transcript
