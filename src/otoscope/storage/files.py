"""Writing files whole or not at all, and naming content by its hash."""

import errno
import hashlib
import json
import os
import re
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LOOK_ALIKE = re.compile("[“”„‘’＂：，、｛｝［］\u00a0\u3000]")
_CLOSING_QUOTE = re.compile(r"[“”](?= ?[:,}\]])")
_ESCAPE = re.compile(r"\\\\|\\u(?i:d[89ab]\w\w)\\u(?i:d[c-f]\w\w)|(?P<half>\\u(?i:d[89a-f][\da-f]{2})|[\ud800-\udfff])")


def user_path(typed: str | os.PathLike[str]) -> Path:
    """A path that no shell has seen, in which `~` still stands for the home folder."""
    # `Path.expanduser` would raise for a file such as `~notes.csv`.
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def write_failure(place: object, error: OSError) -> str:
    """Why `place` cannot be written, and the remedy for that cause."""
    remedy = "free some space" if error.errno in NO_ROOM else "make it writable"
    return f"{place} cannot be written ({error.strerror or error}); {remedy}"


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only when the block ends without an error.

    A `durable` file is on the disk by then, and so also survives a power cut.
    """
    with staged(path) as partial, partial.open("w+b") as file:
        yield file
        file.flush()
        if durable:
            os.fsync(file.fileno())


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A hidden name beside `path`. What the block makes there is renamed to `path`, or removed after an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """A new or renamed file survives a power cut only once its folder is written too."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def to_json(value: object, *, indent: int | None = None) -> bytes:
    """One UTF-8 JSON document and a line end."""
    text = json.dumps(value, ensure_ascii=False, indent=indent, allow_nan=False)
    # A reply cut inside an emoji holds half a surrogate pair, which UTF-8 cannot carry.
    return text.encode("utf-8", "replace") + b"\n"


def from_json(text: str, **options: Any) -> Any:
    """Parse JSON from outside, raising `ValueError`. Half a surrogate pair becomes a question mark."""
    try:
        if "\\ud" in text or "\\uD" in text:
            text = _ESCAPE.sub(lambda escape: "?" if escape["half"] else escape[0], text)
        return json.loads(text, **options)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except json.JSONDecodeError as error:
        if cause := mistyped_character(text, error.pos):
            raise json.JSONDecodeError(cause, text, error.pos) from None
        raise


def mistyped_character(text: str, at: int) -> str | None:
    """What a word processor or a Chinese keyboard put in place of JSON's punctuation, where parsing stopped `at`."""
    # A curly quote that should close a string is noticed only later.
    if not (match := _LOOK_ALIKE.match(text, at) or _CLOSING_QUOTE.search(text, max(0, at - 200), at + 200)):
        return None
    plain = '"' if match[0] in "“”„‘’" else unicodedata.normalize("NFKC", match[0]).replace("、", ",")
    return f"it has {match[0]}, a {unicodedata.name(match[0]).lower()}, in place of {plain.strip() or 'a space'}"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(value: object) -> str:
    """The SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
