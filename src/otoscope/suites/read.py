"""From a suite file to items, with every fault that can be seen without the media."""

import os
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from otoscope.core.errors import Problem
from otoscope.core.item import Clip, Decoy, Evidence, Item
from otoscope.core.language import detect_language
from otoscope.core.suite import Suite
from otoscope.core.transcript import Transcript
from otoscope.storage.files import digest_of
from otoscope.suites.cells import as_span, as_text, complaints
from otoscope.suites.fields import Fields, sort_columns
from otoscope.suites.options import named_option
from otoscope.suites.paths import resolve
from otoscope.suites.table import Row, Table, read_table
from otoscope.suites.transcripts import TranscriptReader

REPLY_COLUMNS = ("reply", "finish_reason")
"""Columns that a suite scored in place holds beside its items."""


def suite_table(path: Path) -> Table:
    return read_table(path, ["question"])


def read_suite(path: Path, table: Table | None = None, *, ignore: Collection[str] = REPLY_COLUMNS) -> Suite:
    """The sound rows of the file; the others are in `Suite.problems`."""
    table = table or suite_table(path)
    reader = _RowReader(path.absolute().parent, ignore)
    items = [item for row in table.rows if (item := reader.read(row))]
    return Suite(path, tuple(items), reader.places, (*table.problems, *reader.problems))


class _RowReader:
    def __init__(self, folder: Path, ignore: Collection[str]) -> None:
        self.places: dict[str, str] = {}
        self.problems: list[Problem] = []
        self._folder, self._ignore = Path(os.path.realpath(folder)), ignore
        self._transcripts = TranscriptReader(self._folder)
        self._columns: set[str] = set()
        self._derived: Counter[str] = Counter()
        self._label = ""
        self._row = Row("", {})

    def read(self, row: Row) -> Item | None:
        self._row, self._label = row, ""
        try:
            values, others = sort_columns(row.values, self._ignore)
            self._label = f"item '{values['id']}': " if "id" in values else ""
            fields = Fields.model_validate(values)
            return self._item(fields, self._tags(others) | fields.tags)
        except ValidationError as error:
            for complaint in complaints(error):
                self._report(complaint)
        except ValueError as error:
            self._report(str(error))
        return None

    def _report(self, message: str, *, warning: bool = False) -> None:
        self.problems.append(Problem(self._row.place, self._label + message, warning))

    def _tags(self, others: dict[str, Any]) -> dict[str, str]:
        tags = {name: as_text(value) for name, value in others.items() if not isinstance(value, dict | list)}
        for name in others.keys() - self._columns:
            if name not in tags:
                self._report(f"'{name}' is neither a field nor a single value, and is not used", warning=True)
            elif near := get_close_matches(name, Fields.model_fields, 1, 0.85):
                self._report(f"'{name}' is read as a tag; rename it if you meant '{near[0]}'", warning=True)
        self._columns |= others.keys()
        return tags

    def _item(self, fields: Fields, tags: dict[str, str]) -> Item:
        audio, video = (resolve(self._folder, path) if path else None for path in (fields.audio, fields.video))
        recording = audio or video
        item_id = self._identify(fields)
        item = Item(
            id=item_id,
            question=fields.question,
            answer=fields.answer,
            audio=audio,
            video=video,
            aliases=tuple(filter(None, fields.aliases)),
            options=fields.options,
            option_kinds=fields.option_kinds,
            decoys=tuple(Decoy(decoy.text, decoy.kind) for decoy in fields.decoys),
            transcript=self._transcript("transcript", fields.transcript, recording),
            asr_transcript=self._transcript("asr_transcript", fields.asr_transcript, recording),
            cluster=fields.cluster
            or (Path(os.path.relpath(recording, self._folder)).as_posix() if recording else item_id),
            pair=fields.pair,
            text_sufficient=fields.text_sufficient,
            clips=tuple(Clip(clip.label, as_span([clip.start, clip.end])) for clip in fields.clips),
            clips_only=fields.clips_only,
            evidence=Evidence(fields.evidence.audio, fields.evidence.video),
            language=fields.language or detect_language(fields.question),
            condition=fields.condition.lower() if fields.condition else None,
            tags=tags,
            dimension_weight=fields.dimension_weight,
            published=fields.published_key,
        )
        if item.clips_only and not item.clips:
            self._report("clips_only is true but there are no clips; add them")
        if accepted := {text.casefold() for text in item.accepted} & {decoy.text.casefold() for decoy in item.decoys}:
            self._report(f"'{accepted.pop()}' is both accepted and a decoy; remove one")
        return self._with_option_answer(item) if item.options or item.option_kinds else item

    def _identify(self, fields: Fields) -> str:
        item_id = fields.id
        if not item_id:
            media = [path.replace("\\", "/") for path in (fields.audio, fields.video) if path]
            content = fields.model_dump(include={"question", "answer", "options", "clips", "condition"})
            item_id = digest_of([media, content])[:12]
            self._derived[item_id] += 1
            if (count := self._derived[item_id]) > 1:
                self._report(f"repeats the item at {self.places[item_id]}, and counts again", warning=True)
                item_id = f"{item_id}-{count}"
        if item_id in self.places:
            self._report(f"duplicate id, first used at {self.places[item_id]}; give each item its own")
        self.places.setdefault(item_id, self._row.place)
        return item_id

    def _transcript(self, name: str, value: object, recording: Path | None) -> Transcript | None:
        try:
            return None if value is None else self._transcripts.read(value, recording)
        except ValueError as error:
            self._report(f"{name} {error}")
            return None

    def _with_option_answer(self, item: Item) -> Item:
        if item.option_kinds and len(item.option_kinds) != len(item.options):
            self._report(f"has {len(item.option_kinds)} option_kinds for {len(item.options)} options; give one each")
            return item
        if repeated := [option for option, count in Counter(item.options).items() if count > 1]:
            self._report(f"duplicate option '{repeated[0]}'; where it is the answer, each copy is right", warning=True)
        answer = named_option(item.answer, item.options)
        if answer is None and item.published:
            self._report(f"the answer '{item.answer}' is no option, so only the official rule scores it", warning=True)
            return item
        if answer is None:
            self._report(f"the answer '{item.answer}' is not among the options; give an option's text or letter")
            return item
        item = replace(item, answer=answer)
        marked = {at for at, kind in enumerate(item.option_kinds) if kind == "correct"}
        if marked - item.right_options:
            self._report("option_kinds marks as correct an option that is not the answer; mend one of them")
        return item
