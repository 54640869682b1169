"""`--task transcribe`: a suite or a folder as one item for each recording, or each stretch of one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from otoscope.core.errors import InputError, Problem
from otoscope.core.item import Item
from otoscope.core.suite import Suite
from otoscope.core.target import Transcription
from otoscope.core.transcript import Transcript, Turn
from otoscope.storage.cache import Cache, Shelf
from otoscope.suites.cells import is_blank
from otoscope.suites.columns import ColumnMap, MapSpelling
from otoscope.suites.fields import QUESTION_COLUMNS, own_name, sort_columns
from otoscope.suites.read import REPLY_COLUMNS, read_suite
from otoscope.suites.recording_folder import RecordingFolder, named_as_machine
from otoscope.suites.tables.read import Row, TableRows, read_table
from otoscope.suites.targets import FORMS, TranscriptionFields, WithheldFields
from otoscope.suites.text import bad_file, decoding
from otoscope.suites.transcripts import TranscriptReader
from otoscope.suites.transcripts.contents import Corpus, some_of
from otoscope.suites.transcripts.formats import read_file

_TRANSCRIPT_COLUMNS = ("transcript", "text", "transcription", "sentence", "reference", "normalized_text")
"""As Hugging Face's audio folders, Common Voice and NeMo name it. The first that a row has counts."""


def read_items(
    path: Path,
    task: str | None,
    *,
    map: MapSpelling = None,
    encoding: str | None = None,
    confine: bool = False,
    language: str | None = None,
) -> Suite:
    """The items of a file, or of a folder of recordings, which can only be transcribed."""
    if not (task or holds_recordings(path)):
        return read_suite(path, map=map, encoding=encoding, confine=confine)
    table = transcription_table(path, ColumnMap.of(map), encoding)
    return read_transcriptions(path, table, encoding=encoding, confine=confine, language=language)


def holds_recordings(path: Path) -> bool:
    return path.is_dir() and bool((folder := RecordingFolder(path)).recordings or folder.subfolders)


def transcription_table(path: Path, columns: ColumnMap, encoding: str | None, *, needs_sound: bool = True) -> TableRows:
    """With `--map` applied."""
    with decoding(encoding):
        if path.is_dir():
            return _folder_rows(path, needs_sound)
        keys = [own] if (own := columns.column("transcript")) else [*_TRANSCRIPT_COLUMNS, *QUESTION_COLUMNS]
        return columns.on_suite(read_table(path, keys, embedded=Cache.default().folder(Shelf.MEDIA) / "embedded"), path)


def read_transcriptions(
    path: Path,
    table: TableRows,
    *,
    ignore: Collection[str] = REPLY_COLUMNS,
    encoding: str | None = None,
    confine: bool = False,
    language: str | None = None,
) -> Suite:
    """`language` is that of the rows that state none."""
    rows = tuple(replace(row, values=_marked(row.values, language)) for row in table.rows)
    with_ids = any(own_name(name) == "id" and not is_blank(cell) for row in rows for name, cell in row.values.items())
    if not (with_ids or any(map(_names_recording, rows))):
        rows = tuple(replace(row, values=row.values | {"id": str(number)}) for number, row in enumerate(rows, 1))
    file = path / "recordings" if path.is_dir() else path
    suite = read_suite(file, replace(table, rows=rows), ignore=ignore, encoding=encoding, confine=confine)
    return as_transcriptions(replace(suite, path=path.resolve() if not path.name else path), keep_ids=with_ids)


def _names_recording(row: Row) -> bool:
    try:
        return not {"audio", "video"}.isdisjoint(sort_columns(row.values, ())[0])
    except ValueError:  # The reader reports it.
        return True


def marked_if_transcripts(table: TableRows) -> TableRows:
    """For a command without `--task`: rows that have transcripts, and neither questions nor answers."""
    names = {own_name(name) for row in table.rows for name in row.values}
    asks = names & {"question", "tools", *(form.key for form in FORMS)}
    if asks or not names & {*_TRANSCRIPT_COLUMNS, "asr_transcript", "pred_text"}:
        return table
    return replace(table, rows=tuple(replace(row, values=_marked(row.values, None)) for row in table.rows))


def _marked(values: dict[str, Any], language: str | None) -> dict[str, Any]:
    """A row that asks a question is read as it is. Any other is a recording to transcribe."""
    typed = {own_name(name): name for name in values}
    if language and is_blank(values.get(typed.get("language", ""))):
        values = values | {typed.get("language", "language"): language}
    keys = [typed[form.key] for form in FORMS if form.key in typed]
    asks = bool({"question", "tools"} & typed.keys() or (keys and "history" in typed))
    # Beside a question, a column such as reference or text is its answer or a passage.
    columns = ("transcript", "transcription") if asks else _TRANSCRIPT_COLUMNS
    if (column := next((typed[name] for name in columns if name in typed), None)) is not None:
        values = {"transcript" if name == column else name: cell for name, cell in values.items()}
    if asks or TranscriptionFields.key in typed:
        return values if keys else values | {WithheldFields.key: True}
    return {name: cell for name, cell in values.items() if name not in keys} | {TranscriptionFields.key: True}


def as_transcriptions(suite: Suite, *, keep_ids: bool = True) -> Suite:
    """The questions on one recording become one item, named after it. It has the tags that they all share."""
    groups: dict[object, list[tuple[Item, Item]]] = defaultdict(list)
    for item in suite:
        for each in _recordings_of(item):
            own = isinstance(item.target, Transcription) and (keep_ids or not item.recording)
            groups[item.id if own else (each.recording or each.transcript, each.excerpt)].append((item, each))
    items, places, sources, problems = [], dict[str, str](), {}, list(suite.problems)
    for key, group in groups.items():
        origin, first = next((pair for pair in group if pair[1].transcript), group[0])
        name = stem = first.id if isinstance(key, str) else _name_of(first)
        number = 1
        while name in places:
            name = f"{stem}-{(number := number + 1)}"
        places[name] = suite.place(origin)
        tags = {tag: value for tag, value in first.tags.items() if all(e.tags.get(tag) == value for _, e in group)}
        given = next((each.asr_transcript for _, each in group if each.asr_transcript), None)
        items.append(replace(first, id=name, tags=tags, asr_transcript=given))
        for field in ("transcript", "asr_transcript"):
            if (source := suite.transcripts.get((origin.id, field))) and first.excerpt == origin.excerpt:
                sources[name, field] = source
        if len({each.transcript.words for _, each in group if each.transcript}) > 1:
            message = f"item '{name}': other rows give this recording another transcript; this row's is used"
            problems.append(Problem(places[name], message, warning=True))
    return Suite(suite.path, tuple(items), places, tuple(problems), sources, encodings=suite.encodings)


def _recordings_of(item: Item) -> Iterator[Item]:
    if isinstance(item.target, Transcription):
        yield item
        return
    bare = Item(id=item.id, question="", target=Transcription(), cluster=item.cluster, language=item.language)
    for turn in item.history:
        if turn.audio:
            said = None if turn.text is None else Transcript((Turn(turn.text),))
            yield replace(bare, audio=turn.audio, excerpt=turn.excerpt, transcript=said)
    own = {name: getattr(item, name) for name in ("audio", "video", "excerpt", "transcript", "asr_transcript")}
    yield replace(bare, tags={tag: value for tag, value in item.tags.items() if tag != "dimension"}, **own)


def _name_of(item: Item) -> str:
    if not item.recording:
        return item.id
    return item.recording.stem + (f"@{item.excerpt.start:g}" if item.excerpt else "")


def transcription_problems(suite: Suite) -> Iterator[Problem]:
    own = [item for item in suite if isinstance(item.target, Transcription)]
    if 0 < len(own) < len(suite):
        advice = "expects a transcript, and other items an answer; keep them in two suites, or use --task transcribe"
        yield Problem(suite.place(own[0]), f"item '{own[0].id}': {advice}")
    lacking = [item for item in own if item.transcript is None]
    remedy = (
        "put one beside each recording under its name, such as call.txt for call.wav, or name a table that lists them"
        if suite.path.is_dir()
        else "give it in the field transcript, or name the column with --map transcript=COLUMN"
    )
    if lacking and len(lacking) == len(own):
        yield Problem(str(suite.path), f"no recording has a reference transcript; {remedy}")
    else:
        for item in lacking:
            yield Problem(
                suite.place(item), f"item '{item.id}': has no reference transcript, and is skipped; {remedy}", True
            )


def _folder_rows(path: Path, needs_sound: bool) -> TableRows:
    folder = RecordingFolder(path)
    if not folder.recordings and folder.unmatched and not needs_sound:
        alone = ({"id": file.name.rsplit(".", 1)[0], "transcript": [f"./{file.name}"]} for file in folder.unmatched)
        return TableRows(tuple(Row(str(path / row["transcript"][0]), row) for row in alone), ())
    if not folder.recordings:
        below = some_of([each.name for each in folder.subfolders])
        raise bad_file(path, f"holds no recordings; name {f'a subfolder: {below}' if below else 'a folder that does'}")
    problems = [
        Problem(str(each), "is a subfolder, whose recordings are not read; name it as a suite of its own", warning=True)
        for each in folder.subfolders
    ]
    corpora, used, rows = corpora_among(folder.unmatched), set[Path](), []
    for recording in folder.recordings:
        files, spare = transcript_files(folder, recording, corpora)
        used.update(files.get("transcript", ()), spare)
        if spare:
            message = (
                f"its reference is {files['transcript'][0].name}, and not {', '.join(each.name for each in spare)}"
            )
            problems.append(Problem(str(recording), message, warning=True))
        named = {field: [f"./{each.name}" for each in own] for field, own in files.items()}
        rows.append(Row(str(recording), {"id": folder.names[recording], "audio": f"./{recording.name}", **named}))
    if unused := [each.name for each in folder.unmatched if each not in used]:
        problems.append(Problem(str(path), f"no recording goes with {some_of(unused)}; check the names", warning=True))
    return TableRows(tuple(rows), tuple(problems))


def transcript_files(
    folder: RecordingFolder, recording: Path, corpora: dict[Path, Corpus]
) -> tuple[dict[str, list[Path]], list[Path]]:
    """The files for the fields `transcript` and `asr_transcript`, and the references that are passed over."""
    found = folder.transcripts(recording.name, recording.stem)
    machine = [each for each in found if named_as_machine(each, recording.stem)]
    human = found[: len(found) - len(machine)] or naming(recording.name, corpora)
    files = {"transcript": _with_speakers(human[:1], folder, recording), "asr_transcript": machine[:1]}
    return {field: own for field, own in files.items() if own}, human[1:]


def _with_speakers(words: list[Path], folder: RecordingFolder, recording: Path) -> list[Path]:
    """Timed words that name no speaker take those of an RTTM file."""
    with suppress(ValueError):  # Reading the row reports it.
        if words and (labels := folder.speaker_labels(recording)):
            turns = TranscriptReader(Path.cwd()).reading(str(words[0].absolute()), recording).turns
            return [*words, labels] if all(turn.span and not turn.speaker for turn in turns) else words
    return words


def corpora_among(files: Sequence[Path]) -> dict[Path, Corpus]:
    """Those that hold the transcripts of many recordings, each under its name."""
    found = {}
    for path in files:
        with suppress(ValueError, OSError, InputError):
            if isinstance(contents := read_file(path, lambda _: None)[0], Corpus) and "" not in contents.recordings:
                found[path] = contents
    return found


def naming(recording: str, corpora: dict[Path, Corpus]) -> list[Path]:
    """The corpora that have a transcript of the recording of this name."""
    found = []
    for path, corpus in corpora.items():
        with suppress(ValueError):
            found += [path] * bool(corpus.recordings and corpus.select(None, recording))
    return found
