"""Transcripts that were made elsewhere, as attempts to score: a table of them, a corpus in one file, or a folder."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from otoscope.conditions.catalogue import parse_condition
from otoscope.conditions.views.transcription import NO_REFERENCE
from otoscope.core.errors import BadFile, InputError, Problem
from otoscope.core.item import Item
from otoscope.core.request import Reply
from otoscope.core.result import Attempt
from otoscope.core.suite import Suite
from otoscope.core.transcript import Transcript
from otoscope.pipeline.given_replies import read_replies
from otoscope.report.progress import Progress
from otoscope.settings.evaluation import ScoreSettings
from otoscope.suites.columns import ColumnMap
from otoscope.suites.excerpts import cut_to_excerpt
from otoscope.suites.read import REPLY_COLUMNS
from otoscope.suites.recording_folder import RecordingFolder
from otoscope.suites.tables.read import Row, TableRows, field_name, read_table
from otoscope.suites.text import decoding, read_start
from otoscope.suites.transcription import (
    as_transcriptions,
    corpora_among,
    naming,
    read_transcriptions,
    transcription_table,
)
from otoscope.suites.transcripts import TranscriptReader
from otoscope.suites.transcripts.contents import some_of

_REPLY_COLUMNS = ("pred_text", "hypothesis", "prediction")
_IN_A_FILE_APART = ("transcript", "transcription", "text")
"""In the suite itself, these are the reference."""
_RECORDING_COLUMNS = ("audio", "audio_filepath", "audio_path", "file_name", "file", "path", "recording")


def references(settings: ScoreSettings) -> tuple[Suite, TableRows | None]:
    """The suite, and its rows where it was read from a file."""
    if isinstance(settings.suite, Suite):
        return as_transcriptions(settings.suite), None
    table = transcription_table(settings.suite, ColumnMap.of(settings.map), settings.encoding, needs_sound=False)
    reading = {name: getattr(settings, name) for name in ("encoding", "confine", "language")}
    return read_transcriptions(settings.suite, table, ignore={*REPLY_COLUMNS, *_fields(settings)}, **reading), table


def given_transcripts(
    suite: Suite, own: TableRows | None, settings: ScoreSettings, progress: Progress
) -> list[Attempt]:
    """Without a file of them, they are those in the suite's `own` rows."""
    path, columns = settings.replies, ColumnMap.of(settings.map)
    with decoding(settings.encoding):
        if path and (path.is_dir() or _is_corpus(path)):
            attempts = _as_attempts(suite, _in_files(suite, path, progress))
        elif path:
            keys = [columns.column("reply_id") or "id", columns.column("id") or "id", *_RECORDING_COLUMNS]
            table = columns.on_replies(read_table(path, keys), path)
            field = _first_in(table, [*_fields(settings), *_IN_A_FILE_APART]) or _fields(settings)[0]
            attempts = read_replies(suite, _with_ids(table, suite), field, in_suite=False)
        elif own and (field_in_suite := _first_in(own, _fields(settings))):
            places = set(suite.places.values())
            if extra := next((row for row in own.rows if row.place not in places), None):
                raise BadFile(
                    [Problem(extra.place, "repeats a recording, with a transcript of its own; give each row an id")]
                )
            attempts = read_replies(suite, own, field_in_suite, in_suite=True)
        elif found := {item.id: item.asr_transcript for item in suite if item.asr_transcript}:
            attempts = _as_attempts(suite, found)
        else:
            raise InputError(f"{suite.path} holds no transcripts to score; name their file or folder after it")
    lacking = {item.id for item in suite if item.transcript is None}
    return [replace(each, error=None, skipped=NO_REFERENCE) if each.id in lacking else each for each in attempts]


def _fields(settings: ScoreSettings) -> list[str]:
    """The columns that may hold the transcripts, the likeliest first."""
    named = ColumnMap.of(settings.map).column("reply") or field_name(settings.reply_field)
    return [named] if named != "reply" else [named, *_REPLY_COLUMNS]


def _first_in(table: TableRows, columns: list[str]) -> str | None:
    present = {field_name(name) for row in table.rows for name in row.values}
    return next((name for name in columns if name in present), None)


def _with_ids(table: TableRows, suite: Suite) -> TableRows:
    """Rows without an id are matched by their recording's name, where that is one item's."""
    if _first_in(table, ["id"]) or not (column := _first_in(table, list(_RECORDING_COLUMNS))):
        return table
    ids: dict[str, list[str]] = {}
    for item in suite:
        for name in set(_names(item)):
            ids.setdefault(name, []).append(item.id)

    def with_id(row: Row) -> Row:
        typed = next((str(cell) for name, cell in row.values.items() if field_name(name) == column), "")
        file = PureWindowsPath(typed)
        found = ids.get(file.name) or ids.get(file.stem) or [typed]
        return replace(row, values=row.values | {"id": found[0] if len(found) == 1 else None})

    return replace(table, rows=tuple(map(with_id, table.rows)))


def _names(item: Item) -> list[str]:
    return [item.id, *([item.recording.name, item.recording.stem] if item.recording else [])]


def _is_corpus(path: Path) -> bool:
    name = path.name.lower().removesuffix(".gz")
    if name.endswith((".json", ".jsonl")):
        return b'"session_id"' in read_start(path, 1 << 12)
    return name == "text" or name.endswith((".stm", ".ctm", ".seglst"))


def _in_files(suite: Suite, path: Path, progress: Progress) -> dict[str, Transcript]:
    """Each item's is in the file that is named after it or its recording, or else in a corpus."""
    folder = RecordingFolder(path, {name for item in suite for name in _names(item)}) if path.is_dir() else None
    corpora, reader = corpora_among(folder.unmatched if folder else [path]), TranscriptReader(Path.cwd())
    found, used, problems = {}, set(), []
    for item in suite:
        # The reference may lie in the same folder.
        source, recording = suite.transcripts.get((item.id, "transcript")), item.recording or Path(item.id)
        own = {(suite.path / name).resolve() for name in source.files} if source else set()
        named = folder.transcripts(*_names(item)) if folder else []
        files = [*named, *(naming(recording.name, corpora) if folder else [path])]
        if file := next((each for each in files if each.resolve() not in own), None):
            used.add(file)
            if file in corpora and not naming(recording.name, {file: corpora[file]}):
                continue
            try:
                transcript = reader.read([str(file.absolute())], recording, recognised=True).transcript
                found[item.id] = transcript if file.name.startswith(f"{item.id}.") else _within(item, transcript)
            except ValueError as error:
                problems.append(Problem(str(file), str(error).removeprefix(f"{file.absolute()}: ")))
    if problems or not found:
        absent = Problem(str(path), f"has no transcript of {some_of([item.id for item in suite])}; check the names")
        raise BadFile(list(dict.fromkeys(problems)) or [absent])
    if folder and (unused := [each.name for each in folder.unmatched if each not in used]):
        progress.say(str(Problem(str(path), f"no item goes with {some_of(unused)}; check the names", warning=True)))
    return found


def _within(item: Item, transcript: Transcript) -> Transcript:
    """The item's stretch of the whole recording's transcript."""
    if not (item.excerpt and transcript.turns):
        return transcript
    if not transcript.timed:
        raise ValueError(
            f"has no times, so it cannot be cut to the time interval of '{item.id}'; give a file for each item"
        )
    whole = replace(item, transcript=transcript, asr_transcript=None)
    return cut_to_excerpt(whole, lambda _: None).transcript or transcript


def _as_attempts(suite: Suite, transcripts: Mapping[str, Transcript]) -> list[Attempt]:
    def attempt(key: str) -> Attempt:
        missing = Attempt(id=key, condition=parse_condition("audio"), error="no transcript was given")
        if (given := transcripts.get(key)) is None:
            return missing
        labelled = given.spoken().turns if any(turn.speaker for turn in given.turns) else ()
        return replace(missing, error=None, reply=Reply(given.words, turns=labelled))

    return [attempt(item.id) for item in suite]
