"""A corpus's files, each read as a stream of documents."""

import codecs
import io
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from otoscope.authoring.overlap.scan import BATCH, Piece
from otoscope.core.errors import InputError

UNITS = {"text": None, "lines": "line", "jsonl": "line", "parquet": "row", "wet": "record"}
"""The formats, and what the numbers of their documents count."""

_CODECS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"\x50\x2a\x4d\x18": "zstd"}
_UNREAD = re.compile(rb"\xfd7zXZ|BZh\d1AY|PK\x03\x04|7z\xbc\xaf|\x04\x22\x4d\x18|%PDF-|.{257}ustar", re.S)
_JSON_NAME = re.compile(r".*\.(jsonl?|ndjson)(\.\w+)?", re.I)
_JSON_START = re.compile(rb'\s*\{\s*"[^"\n]*"\s*:')
_EXPORTED_RECORDING = re.compile(r"media/[0-9a-f]{64}(-sound|-video)?(\.\w+)?")
_PARQUET_ROWS = 128
_SPOKEN = ("text", "content", "words", "word", "utterance", "transcript", "value")


@dataclass(frozen=True)
class CorpusFile:
    path: Path
    format: str
    fields: tuple[str, ...] = ()
    """Of JSON Lines and Parquet. With none, every string is read."""

    @property
    def has_records(self) -> bool:
        return self.format in ("jsonl", "parquet")

    def place(self, number: int) -> str:
        unit = UNITS[self.format]
        return f"{self.path}, {unit} {number}" if unit else str(self.path)

    def pieces(self) -> Iterator[Piece]:
        with _reading(self.path) as file:
            yield from _READERS[self.format](self, file)


def find_sources(paths: Sequence[Path], format: str | None = None, fields: Sequence[str] = ()) -> list[CorpusFile]:
    """The files among `paths` and under those that are folders, each once."""
    if format is not None and format not in UNITS:
        raise InputError(f"--format {format}: choose among {', '.join(UNITS)}")
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"the corpus {path} does not exist; name a file or a folder")
        within = sorted(_walk(path, set())) if path.is_dir() else [path]
        if not within:
            raise InputError(f"the corpus folder {path} holds no files; name another")
        for file in within:
            files.setdefault(file.resolve(), file)
    sources = [CorpusFile(file, _format_of(file, format), tuple(fields)) for file in files.values()]
    if fields and not any(source.has_records for source in sources):
        raise InputError("--field applies to JSON Lines and Parquet, and no corpus file is either; leave it out")
    return sources


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follows links, of which a downloaded data set often consists."""
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or _EXPORTED_RECORDING.fullmatch(f"{folder.name}/{path.name}"):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in visited:
            yield from _walk(path, visited)


def _format_of(path: Path, stated: str | None) -> str:
    if not path.is_file():
        raise InputError(f"{path} is not a regular file; save the corpus to one")
    with _reading(path) as file:
        start = file.read(512)
    if _UNREAD.match(start):
        raise InputError(f"{path} is an archive, a PDF, or compressed with neither gzip nor zstd; unpack it")
    if start.startswith(b"PAR1") and stated in (None, "parquet") and _codec(path):
        raise InputError(f"{path} is Parquet inside {_codec(path)}, which cannot be streamed; unpack it")
    if stated:
        return stated
    if start.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
        return "parquet"
    if start.lstrip().startswith(b"WARC/") or ".wet" in path.suffixes:
        return "wet"
    # As text, JSON's escapes would hide all its Chinese.
    is_json = _JSON_NAME.fullmatch(path.name) or _JSON_START.match(start.removeprefix(codecs.BOM_UTF8))
    return "jsonl" if is_json else "text"


def _codec(path: Path) -> str | None:
    with path.open("rb") as file:
        start = file.read(4)
    return next((codec for magic, codec in _CODECS.items() if start.startswith(magic)), None)


@contextmanager
def _reading(path: Path) -> Iterator[IO[bytes]]:
    try:
        codec = _codec(path)
        with path.open("rb") as file:
            yield io.BufferedReader(pa.CompressedInputStream(file, codec), 4 * BATCH) if codec else file
    except (OSError, pa.ArrowException) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else str(error).rstrip(". \n")
        raise InputError(f"{path} cannot be read to its end ({reason}); copy or download it again") from None


def _decoded(file: IO[bytes], number: int, length: int | None = None) -> Iterator[Piece]:
    """One document of `length` bytes, or of all that are left. Raises `EOFError` if there are too few."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    while True:
        block = file.read(BATCH if length is None else min(BATCH, length))
        if length and not block:
            raise EOFError
        length = length and length - len(block)
        goes_on = bool(block if length is None else length)
        yield number, decoder.decode(block, not goes_on), goes_on
        if not goes_on:
            return


def _text(source: CorpusFile, file: IO[bytes]) -> Iterator[Piece]:
    return _decoded(file, 1)


def _lines(source: CorpusFile, file: IO[bytes]) -> Iterator[Piece]:
    number = 1
    for _, text, goes_on in _decoded(file, 1):
        *whole, rest = text.split("\n")
        for line in whole:
            yield number, line, False
            number += 1
        yield number, rest, goes_on


def _json_lines(source: CorpusFile, file: IO[bytes]) -> Iterator[Piece]:
    parse = json.JSONDecoder(strict=False).decode
    for number, line in enumerate(file, 1):
        text = line.decode("utf-8", "replace").lstrip("\ufeff")
        if not text or text.isspace():
            continue
        try:
            record = parse(text)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{source.place(number)} is not JSON ({getattr(error, 'msg', 'too large or deep')}); "
                "put one whole record on each line, or read the file as it stands with --format text"
            ) from None
        if source.fields:
            present = list(record) if isinstance(record, dict) else []
            if not any(field in present for field in source.fields):
                raise _no_field(source.place(number), source.fields, present)
            record = [record.get(field) for field in source.fields]
        for string in _strings(record):
            yield number, string, False


def _parquet(source: CorpusFile, file: IO[bytes]) -> Iterator[Piece]:
    # With a buffer, a row group is read page by page and not whole.
    table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    textual = [column.name for column in table.schema_arrow if _holds_strings(column.type)]
    columns = [name for name in textual if name in source.fields or not source.fields]
    if not columns:
        raise _no_field(str(source.path), source.fields, textual)
    number = 0
    for group in range(table.num_row_groups):
        for batch in table.iter_batches(_PARQUET_ROWS, [group], columns, use_threads=False):
            try:
                values = [column.to_pylist() for column in batch.columns]
            except UnicodeDecodeError:
                place = source.place(number + 1)
                raise InputError(f"{place} or one soon after is not UTF-8; export the file again") from None
            for row in zip(*values, strict=True):
                number += 1
                for string in _strings(row):
                    yield number, string, False


def _wet(source: CorpusFile, file: IO[bytes]) -> Iterator[Piece]:
    number = 0
    while line := file.readline(BATCH):
        if line.isspace():
            continue
        number += 1
        headers = {}
        while (header := file.readline(BATCH)).strip() and line.startswith(b"WARC/"):
            name, _, value = header.partition(b":")
            headers[name.strip().lower()] = value.strip()
        kind, length = headers.get(b"warc-type"), headers.get(b"content-length", b"")
        if not (kind and length.isdigit()):
            raise InputError(f"{source.place(number)} has no WARC type and length; download the file again")
        if kind == b"response":
            raise InputError(f"{source.place(number)} is a raw web page; use the crawl's WET files")
        try:
            yield from (piece for piece in _decoded(file, number, int(length)) if kind != b"warcinfo")
        except EOFError:
            raise InputError(f"{source.place(number)} is cut short; download the file again") from None


def _strings(value: object) -> list[str]:
    found, waiting = [], [value]
    for each in waiting:
        if isinstance(each, str):
            found.append(each)
        elif isinstance(each, dict):
            waiting += each.values()
        elif isinstance(each, (list, tuple)):
            waiting += _joined_turns(each)
    return found


def _joined_turns(values: Sequence[object]) -> Sequence[object]:
    """A dialogue that is a list of turns, or of words, is one text."""
    turns = [each for each in values if isinstance(each, dict)]
    for key in _SPOKEN if len(turns) == len(values) > 1 else ():
        if all(isinstance(turn.get(key), str) for turn in turns):
            return [" ".join(turn[key] for turn in turns), *(turn | {key: None} for turn in turns)]
    return values


def _holds_strings(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return _holds_strings(kind.value_type)
    if isinstance(kind, pa.BaseExtensionType):
        return _holds_strings(kind.storage_type)
    plain = kind in (pa.string(), pa.large_string(), pa.string_view())
    return plain or any(_holds_strings(kind.field(at).type) for at in range(kind.num_fields))


def _no_field(place: str, wanted: Sequence[str], present: Sequence[str]) -> InputError:
    remedy = (
        f"give --field one of {', '.join(present)}" if present else "leave the file out, or store its text as strings"
    )
    return InputError(f"{place} has no text field{' ' * bool(wanted)}{' or '.join(wanted)}; {remedy}")


_READERS: dict[str, Callable[[CorpusFile, IO[bytes]], Iterator[Piece]]] = {
    "text": _text,
    "lines": _lines,
    "jsonl": _json_lines,
    "parquet": _parquet,
    "wet": _wet,
}
