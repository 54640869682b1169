"""Reading a text file in whichever encoding it was saved."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from otoscope.core.errors import BadFile, InputError, Problem
from otoscope.suites import limits

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_SAVED_BY_SPREADSHEETS = ("gb18030", "cp932", "cp949", "cp950", "cp874", "mac_roman", *map("cp125{}".format, range(8)))
_REMEDY = "save the file as UTF-8, or name its encoding with --encoding"


@dataclass(frozen=True)
class _Decoding:
    named: str | None = None
    readings: dict[Path, str] = field(default_factory=dict)


_decoding: ContextVar[_Decoding] = ContextVar("decoding")


@contextmanager
def decoding(encoding: str | None) -> Iterator[dict[Path, str]]:
    """Within the block, text that is not Unicode is read as `encoding`: a suite, its transcripts and its replies.

    Gives, for each such file, the encoding that was used and a sample of the text.
    """
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {encoding}: no such encoding; write one such as cp1250, gbk or mac-roman"
        ) from None
    token = _decoding.set(current := _Decoding(encoding))
    try:
        yield current.readings
    finally:
        _decoding.reset(token)


def bad_file(place: object, message: str) -> BadFile:
    return BadFile([Problem(str(place), message)])


def read_start(path: Path, size: int = 64) -> bytes:
    """The first bytes of a file, or a fault that says why there are none."""
    try:
        if path.is_dir():
            raise bad_file(path, "is a folder; name the file inside it")
        with path.open("rb") as file:
            return file.read(size)
    except FileNotFoundError:
        raise bad_file(path, "there is no such file") from None
    except OSError as error:
        raise bad_file(path, f"cannot be read ({error.strerror})") from None


def _read_bytes(path: Path) -> bytes:
    if os.path.isfile(path) and path.stat().st_size > limits.FILE_BYTES:  # noqa: PTH113 - never raises
        raise bad_file(path, limits.TOO_LARGE)
    content = read_start(path, limits.FILE_BYTES + 1)
    if content.startswith(b"\x1f\x8b"):
        try:
            # Measured first, so that a small file which unpacks to terabytes costs no memory.
            if gzip.GzipFile(fileobj=io.BytesIO(content)).seek(limits.FILE_BYTES + 1) > limits.FILE_BYTES:
                raise bad_file(path, limits.TOO_LARGE)
            content = gzip.decompress(content)
        except (OSError, EOFError, zlib.error):
            raise bad_file(path, "is not a whole gzip file; copy it again") from None
    if len(content) > limits.FILE_BYTES:
        raise bad_file(path, limits.TOO_LARGE)
    return content


def read_text(path: Path) -> str:
    """Unicode, or a code page that spreadsheets save in; gzipped or not."""
    content, current = _read_bytes(path), _decoding.get(_Decoding())
    # ASCII in UTF-16 is valid UTF-8 too.
    wide = content.startswith((b"\xff\xfe", b"\xfe\xff")) or content[:200].count(0) > min(3, len(content) // 4)
    if wide:
        return _decoded(path, content, _detect(content, _UNICODE) or "utf-8")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        salvaged = content.decode("utf-8", "replace")
    # Mostly sound UTF-8 is a damaged or mixed file, which any other reading would garble.
    damaged = salvaged[0] == "\ufeff" or len(re.findall(r"[^\0-\x7f\ufffd]", salvaged)) > salvaged.count("\ufffd")
    # The detector reads only so much, and lines of ASCII tell it nothing.
    telling = b"\n".join(line for line in content.split(b"\n") if not line.isascii())
    encoding = current.named or (None if damaged else _detect(telling, _SAVED_BY_SPREADSHEETS)) or "utf-8"
    text = _decoded(path, content, encoding)
    sample = re.search(r"[^,;\t\r\n]{0,20}[^\0-\x7f][^,;\t\r\n]{0,30}", text)
    current.readings[path] = f"read as {encoding}" + (f", as in '{sample[0].strip()}'" if sample else "")
    return text


def _detect(content: bytes, candidates: tuple[str, ...]) -> str | None:
    import chardet

    return chardet.detect(
        content, include_encodings=(*candidates, "utf-8"), no_match_encoding="utf-8", compat_names=False
    )["encoding"]


def _decoded(path: Path, content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise bad_file(f"{path}:{line}", f"is not {encoding} text; {_REMEDY}") from None
