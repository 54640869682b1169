"""From a suite file to items, with every fault that can be seen without the media."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from otoscope.core.dimensions import LAYERS
from otoscope.core.errors import Problem
from otoscope.core.item import Clip, Evidence, Item
from otoscope.core.language import detect_language, language_code
from otoscope.core.suite import ConditionRow, Suite
from otoscope.core.target import Calls
from otoscope.core.transcript import Transcript, TranscriptSource
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of
from otoscope.suites.cells import as_span, as_text, complaints, is_blank, keyword
from otoscope.suites.columns import ColumnMap, MapSpelling
from otoscope.suites.condition_rows import ItemRow, group_rows, joined_items
from otoscope.suites.corrections import CorrectionsReader, link_of
from otoscope.suites.evidence import gather_evidence
from otoscope.suites.excerpts import cut_to_excerpt, excerpt_of, require_times
from otoscope.suites.fields import QUESTION_COLUMNS, Fields, field_names, own_name, sort_columns
from otoscope.suites.history import HistoryReader
from otoscope.suites.paths import Folder, real
from otoscope.suites.tables.embedded import EmbeddedPath
from otoscope.suites.tables.read import Row, TableRows, read_table
from otoscope.suites.tables.rows import doubts
from otoscope.suites.target_advice import missing_target, second_target
from otoscope.suites.targets import AnswerFields, RowContext, TargetFields, form_of
from otoscope.suites.text import bad_file, decoding
from otoscope.suites.tools import JsonFiles
from otoscope.suites.transcripts import TranscriptReader
from otoscope.suites.transcripts.formats import READERS
from otoscope.suites.vague_times import settle_vague_times
from otoscope.suites.withheld import mark_withheld

REPLY_COLUMNS = ("reply", "finish_reason")
"""Columns that a suite scored in place holds beside its items."""
_DIMENSION_COLUMNS = ("dimension", "维度", "能力维度", "评测维度", "維度")
_COMMON_WORDS = {"history", "calls", "fields", "rubric", "schema", "tools"}
"""Fields whose names, like `call` or `field`, are as likely to be meant as tags."""
_REVIEW_COPY = re.compile(r"\.reviewed(\.rejected)?\.jsonl$")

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
    encoding: str | None = None,
    confine: bool = False,
    join_rows: bool = True,
) -> Suite:
    """The sound rows of the file; the others are in `Suite.problems`. Embedded recordings go to the cache.

    Without `join_rows` every row is an item of its own and no transcript is corrected, as an editor of the file needs.
    """
    columns, folder = ColumnMap.of(map), Folder.of(path.absolute().parent, confine=confine)
    try:
        folder.require_inside(folder.path / re.sub(r"(?i)(\.xls[xm])#.*", r"\1", path.name))
    except ValueError as error:
        raise bad_file(path, str(error)) from None
    reader = _RowReader(folder, ignore, review_copy=bool(_REVIEW_COPY.search(path.name)), corrects=join_rows)
    with decoding(encoding) as encodings:
        table = table or suite_table(path, columns, embedded=Cache.default().folder(Shelf.MEDIA) / "embedded")
        marked, hints = mark_withheld(columns.on_suite(table, path), path)
        rows = [found for row in marked.rows if (found := reader.read(row))]
    problems = [*table.problems, *reader.problems, *hints]

    def refuse(row: ItemRow, message: str) -> None:
        problems.append(Problem(row.place, f"item '{row.item.id[:80]}': {message}"))

    groups = group_rows(rows, refuse) if join_rows else [[row] for row in rows]
    items, places, condition_rows = [], dict[str, str](), []
    for item, group in zip(joined_items(groups), groups, strict=True):
        place = group[0].place
        if item.id in places:
            refuse(group[0], f"duplicate id, first used at {places[item.id]}; give each item its own")
            # So that this row's other faults are reported at this row.
            item = replace(item, id=f"{item.id} ({place.rpartition(':')[2].rpartition(', ')[2]})")
        places.setdefault(item.id, place)
        items.append(item)
        if len(group) > 1:
            condition_rows += [ConditionRow(row.place, row.item.id, row.item.condition or "", item.id) for row in group]
    item_of = {row.id: row.item for row in condition_rows}
    sources = {(item_of.get(key, key), name): source for (key, name), source in reader.transcripts.items()}
    sources = {key: source for key, source in sources.items() if key[0] in places}
    return Suite(path, tuple(items), places, tuple(problems), sources, tuple(condition_rows), encodings)


def _with_dimension(tags: dict[str, str]) -> dict[str, str]:
    """Under the tag `dimension`, and in one spelling where it is the English name of a standard one."""
    if (typed := next((tags[name] for name in _DIMENSION_COLUMNS if name in tags), None)) is None:
        return tags
    return tags | {"dimension": keyword(typed) if keyword(typed) in LAYERS else typed}


def _with_transcript_file_moved(values: dict[str, Any]) -> dict[str, Any]:
    """A row for a transcript condition may name the file that it shows where the other rows name their recording."""
    field = {"oracle": "transcript", "asr": "asr_transcript"}.get(keyword(values.get("condition")).partition("@")[0])
    if not field or field in values or Path(str(values.get("audio"))).suffix.lower() not in READERS:
        return values
    return {field if name == "audio" else name: value for name, value in values.items()}


@dataclass(frozen=True)
class _Recording:
    path: Path
    named: Path | None
    """Before its last link is followed: transcripts know it by this name. An embedded recording has none."""
    spelling: str
    """What a derived id is made from, which must not depend on where the suite or the cache lies."""
    cluster: str


class _RowReader:
    def __init__(self, folder: Folder, ignore: Collection[str], *, review_copy: bool, corrects: bool) -> None:
        self.problems: list[Problem] = []
        self.transcripts: dict[tuple[str, str], TranscriptSource] = {}
        self._folder, self._ignore, self._review_copy = folder, ignore, review_copy
        self._transcripts = TranscriptReader(folder)
        self._corrections = CorrectionsReader(self._warn_once) if corrects else None
        self._json_files = JsonFiles(folder)
        self._history = HistoryReader(folder, self._transcripts, self._warn_once)
        self._recordings: dict[str, _Recording] = {}
        self._columns: set[str] = set()
        self._told: set[str] = set()
        self._derived: dict[str, list[str]] = {}
        self._label = ""
        self._row = Row("", {})

    def read(self, row: Row) -> ItemRow | None:
        self._row, self._label = row, ""
        try:
            values, others = sort_columns(row.values, self._ignore)
            self._label = f"item '{str(values['id']).strip()[:80]}': " if "id" in values else ""
            cells = others | values
            values = _with_transcript_file_moved(values) | self._silences(row)
            settle_vague_times(values, others, as_evidence=self._review_copy)
            gather_evidence(values, others, self._warn_once)
            if not self._trusts({name: cell for name, cell in cells.items() if name not in others}):
                return None
            form = form_of(values)
            if form.key not in values and (fault := missing_target(row.values)):
                raise ValueError(fault)
            if form.key in values and (second := second_target(others)):
                both = f"has both {form.key} and {second}, and only {form.key} would be scored; give each its own row"
                if form.takes_tools:
                    raise ValueError(both)
                if form is AnswerFields:
                    self._warn_once(both)
                    self._columns.add(second)
            if not form.needs_question or "history" in values:
                values.setdefault("question", "")
            self._read_json_files(values)
            stated = {name: values.pop(name) for name in form.columns() if name in values}
            fields, target = self._validated(Fields, values), self._validated(form, stated)
            if fields is None or target is None:
                return None
            audio, video = (self._recording(getattr(fields, name), cells.get(name)) for name in ("audio", "video"))
            item = self._item(fields, target, audio, video, self._tags(others) | fields.tags)
            shown = cells.get("audio") or cells.get("video")
            return ItemRow(row.place, item, PureWindowsPath(shown).stem if isinstance(shown, str) else None)
        except ValueError as error:
            self._report(str(error))
        return None

    def _read_json_files(self, values: dict[str, Any]) -> None:
        readers = {"tools": self._json_files.tools, "schema": self._json_files.resolve}
        for name in values.keys() & readers.keys():
            try:
                values[name] = readers[name](values[name])
            except ValueError as error:
                raise ValueError(f"{name} {error}") from None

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
        if not empty:
            return {}
        if "asr_transcript" not in given:
            # A transcript of no turns: error rates count it as silence, and `oracle` skips it, as it may be missing.
            return {} if row.in_cells or self._review_copy else {"transcript": "[]"}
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
            self._recordings[typed] = _Recording(path, named, typed.replace("\\", "/"), self._cluster(path))
        return self._recordings[typed]

    def _cluster(self, path: Path) -> str:
        with suppress(ValueError):  # Windows has no relative path to another drive.
            path = Path(os.path.relpath(path, self._folder.path)) if path.is_absolute() else path
        return path.as_posix()

    def _tags(self, others: dict[str, Any]) -> dict[str, str]:
        tags = {name: as_text(value) for name, value in others.items() if not isinstance(value, dict | list)}
        for name in others.keys() - self._columns:
            if name not in tags:
                self._report(f"'{name}' is neither a field nor a single value, and is not used", warning=True)
            elif near := get_close_matches(name, set(field_names()) - _COMMON_WORDS, 1, 0.85):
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
        recording, history = audio or video, self._history.read(fields.history)
        # A dialogue's turns may each have a file, and all its items begin with the same one.
        first = next((self._cluster(turn.audio) for turn in history.turns if turn.audio), None)
        item_id = self._identify(fields, target, [each.spelling for each in (audio, video) if each])
        item = Item(
            id=item_id,
            question=fields.question,
            target=target.target(
                RowContext(self._report, self._row.delimiter, bool(fields.published_key), self._row.in_cells)
            ),
            history=history.turns,
            system=history.system,
            tools=fields.tools,
            audio=audio.path if audio else None,
            video=video.path if video else None,
            excerpt=excerpt_of(fields.audio_start, fields.audio_end),
            transcript=self._transcript(item_id, "transcript", fields.transcript, recording),
            asr_transcript=self._transcript(item_id, "asr_transcript", fields.asr_transcript, recording),
            corrections=link_of(link, self._folder) if (link := fields.transcript_corrections) else None,
            cluster=fields.cluster or first or (recording.cluster if recording else item_id),
            independent=fields.cluster == item_id,
            pair=fields.pair,
            text_sufficient=fields.text_sufficient,
            clips=tuple(Clip(clip.label, as_span([clip.start, clip.end])) for clip in fields.clips),
            clips_only=fields.clips_only,
            evidence=Evidence(fields.evidence.audio, fields.evidence.video),
            language=self._language(fields),
            condition=fields.condition.lower() if fields.condition else None,
            tags=_with_dimension(tags),
            dimension_weight=fields.dimension_weight,
            published=fields.published_key,
        )
        if isinstance(item.target, Calls) and not item.tools:
            self._report("has calls but no tools; add the functions that the model may call, or a JSON file of them")
        if not (fields.question or fields.language):
            words = [*(turn.text or "" for turn in item.history), item.transcript.words if item.transcript else ""]
            item = replace(item, language=detect_language(" ".join(words)))
        if item.clips_only and not item.clips:
            self._report("clips_only is true but there are no clips; add them")
        for typed, transcript in ((fields.transcript, item.transcript), (fields.asr_transcript, item.asr_transcript)):
            if recording and transcript and item.excerpt:
                require_times(transcript, typed, recording.named)
        item = cut_to_excerpt(item, self._warn_once)
        if item.corrections and self._corrections:
            linked, key = item.corrections, (item.id, "transcript" if item.transcript else "asr_transcript")
            item = self._corrections.applied(item, recording.named if recording else None)
            if key in self.transcripts and (corrected := self._corrections.corrected(linked)):
                self.transcripts[key] = replace(self.transcripts[key], corrected=corrected)
        return item

    def _identify(self, fields: Fields, target: TargetFields, media: list[str]) -> str:
        if fields.id:
            return fields.id
        content = fields.model_dump(include={"question", "clips", "condition"}) | target.identity()
        content |= fields.model_dump(include={"audio_start", "audio_end", "history"}, exclude_none=True)
        item_id = digest_of([media, content])[:12]
        (places := self._derived.setdefault(item_id, [])).append(self._row.place)
        if len(places) == 1:
            return item_id
        self._report(f"repeats the question at {places[0]}", warning=True)
        return f"{item_id}-{len(places)}"

    def _language(self, fields: Fields) -> str:
        if not fields.language:
            return detect_language(fields.question)
        # It chooses how error rates are counted, so it matters only beside a transcript.
        if (code := language_code(fields.language)) is None and fields.transcript is not None:
            self._report(f"language '{fields.language}' is not known; write a code such as en or zh, or leave it out")
        return code or fields.language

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
