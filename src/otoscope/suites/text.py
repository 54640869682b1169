"""Reading a text file in whichever encoding it was saved."""

import codecs
import gzip
import io
import os
import re
import zlib
from pathlib import Path

from otoscope.core.errors import BadFile, Problem
from otoscope.core.language import HAN
from otoscope.suites import limits

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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
    """UTF-8, UTF-16 or UTF-32, or what Windows saves in China (GBK) or the West (1252); gzipped or not."""
    content = _read_bytes(path)
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), None)
    if encoding is None and content[:200].count(0) > min(3, len(content) // 4):
        encoding = "utf-16-be" if content[::2].count(0) > content[1::2].count(0) else "utf-16-le"
    try:
        return content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding is None and (text := _legacy(content)) is not None:
            return text
        line = content.count(b"\n", 0, error.start) + 1
        raise bad_file(f"{path}:{line}", "is in no encoding that can be told; save the file as UTF-8") from None


def _legacy(content: bytes) -> str | None:
    """Nearly any bytes decode as GBK or 1252, so the result must also look like Chinese or Western text."""
    # Mostly sound UTF-8 is a damaged or mixed file, which any other reading would garble.
    salvaged = content.decode("utf-8", "replace")
    if len(re.findall(r"[^\0-\x7f\ufffd]", salvaged)) > salvaged.count("\ufffd"):
        return None
    try:
        text = content.decode("gb18030")
        characters = "".join(re.findall(f"[{HAN}]", text))
        # GB 2312 has the everyday characters; Western accents and Big5 read as GBK fall outside it.
        if characters and len(characters.encode("gb2312", "ignore")) / 2 >= 0.9 * len(characters):
            return text
    except UnicodeDecodeError:
        pass
    try:
        text = content.decode("cp1252")
    except UnicodeDecodeError:
        return None
    return None if re.search(r"[^\0-\x7f]{4}|([^\0-\x7f].){3}[^\0-\x7f]|[a-z][³¹¿¾¥£¯][a-z]", text) else text
