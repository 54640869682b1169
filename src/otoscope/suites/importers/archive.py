"""Unpacking a tar or zip file that is not trusted to stay in its folder, or to be whole."""

import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from otoscope.storage.files import digest_of, from_json, replacing, to_json

MOST_GROWTH, ALWAYS_ALLOWED, MOST_MEMBERS = 100, 1 << 30, 1_000_000
"""Recordings hardly compress, so an archive that grows more than this holds something else."""

_CHUNK = 1 << 20
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError)


@dataclass(frozen=True)
class Unpacked:
    folder: Path
    names: tuple[str, ...]
    refused: tuple[str, ...]
    """Links, devices, and names that lead out of the folder or cannot be a file's."""


@dataclass(frozen=True)
class _Member:
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None
    """`None` for what is not a plain file."""


def unpack(archive: Path, store: Path, announce: Callable[[], None] = lambda: None) -> Unpacked:
    """Into a folder of its own in `store`, keeping the files of an earlier attempt. Raises `ValueError`."""
    status = archive.stat()
    # Another version of the archive gets another folder, so no file of the old one passes for the new.
    folder = store / f"{archive.name.partition('.')[0]}-{digest_of([status.st_size, status.st_mtime_ns])[:8]}"
    listing = folder.with_name(f"{folder.name}.json")
    with suppress(OSError, ValueError, TypeError, AttributeError):
        sizes, refused = from_json(listing.read_text(encoding="utf-8"))
        if all(inner_name(name) == name and _is_whole(folder, name, size) for name, size in sizes.items()):
            return Unpacked(folder, tuple(sizes), tuple(refused))
    announce()
    with _damage_named(archive):
        members = _zip_members(archive) if archive.suffix == ".zip" else _tar_members(archive)
        sizes, refused = _extract(members, folder, status.st_size)
    with replacing(listing) as file:
        file.write(to_json([sizes, refused]))
    return Unpacked(folder, tuple(sizes), tuple(refused))


def unpack_later(
    archive: Path, opened: Callable[[], AbstractContextManager[zipfile.ZipFile]], store: Path
) -> dict[Path, Callable[[], None]]:
    """Where each file of a zip file would lie in `store`, and the call that unpacks it alone. Raises `ValueError`."""
    with _damage_named(archive), opened() as file:
        listed = [info for info in file.infolist() if not info.is_dir()]
    folder = store / f"{archive.stem}-{digest_of([[info.filename, info.CRC] for info in listed])[:8]}"

    def unpack_one(name: str, info: zipfile.ZipInfo) -> None:
        if not _is_whole(folder, name, info.file_size):
            with _damage_named(archive), opened() as file:
                if _extract([_zip_member(file, info)], folder, info.compress_size)[1]:
                    raise ValueError(f"holds {name}, but not as a plain file")

    return {folder / name: partial(unpack_one, name, info) for info in listed if (name := inner_name(info.filename))}


@contextmanager
def _damage_named(archive: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno and error.filename != str(archive):
            raise  # The disk's fault, not the archive's.
        cause = str(error).partition("\n")[0].rstrip(":")
        raise ValueError(f"is not a whole tar or zip file ({cause}); fetch it again") from None


def inner_name(name: str) -> str | None:
    """A name as a plain relative path, unless it could lead out of its folder on any system."""
    path = PurePosixPath(name.replace("\\", "/"))
    unsafe = path.is_absolute() or re.search(r"[\0:\ud800-\udfff]", name) or len(name) > 512
    # The limit leaves room for the temporary name under which a file is written.
    if unsafe or not path.parts or any(not part.strip(". ") or len(part.encode()) > 230 for part in path.parts):
        return None
    return path.as_posix()


def _extract(members: Iterable[_Member], folder: Path, packed_size: int) -> tuple[dict[str, int], list[str]]:
    sizes: dict[str, int] = {}
    refused: list[str] = []
    room = ALWAYS_ALLOWED + MOST_GROWTH * packed_size
    for number, member in enumerate(members, 1):
        if (room := room - max(member.size, 0)) < 0 or number > MOST_MEMBERS:
            raise ValueError("unpacks to far more than recordings would")
        name = inner_name(member.name)
        if name is None or member.open is None or not _stays_inside(folder, name):
            refused.append(member.name)
            continue
        if name in sizes:
            raise ValueError(f"holds {name} twice, and which is meant cannot be told; unpack it yourself")
        if not _is_whole(folder, name, member.size):
            try:
                with replacing(folder / name, durable=False) as file:
                    source = member.open()
                    while source and (chunk := source.read(_CHUNK)):
                        file.write(chunk)
            except (FileExistsError, NotADirectoryError, IsADirectoryError):
                raise ValueError(f"uses part of {name} for both a file and a folder") from None
        sizes[name] = member.size
    return sizes, refused


def _stays_inside(folder: Path, name: str) -> bool:
    return Path(os.path.realpath(folder / name)) == Path(os.path.realpath(folder.parent), folder.name, name)


def _is_whole(folder: Path, name: str, size: int) -> bool:
    path = folder / name
    return _stays_inside(folder, name) and path.is_file() and path.stat().st_size == size


def _zip_members(archive: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(archive) as file:
        yield from (_zip_member(file, info) for info in file.infolist() if not info.is_dir())


def _zip_member(file: zipfile.ZipFile, info: zipfile.ZipInfo) -> _Member:
    plain = stat.S_IFMT(info.external_attr >> 16) in (0, stat.S_IFREG)
    return _Member(info.filename, info.file_size, partial(file.open, info) if plain else None)


def _tar_members(archive: Path) -> Iterator[_Member]:
    with tarfile.open(archive) as file:
        for info in file:
            if not info.isdir():
                yield _Member(info.name, info.size, partial(file.extractfile, info) if info.isreg() else None)
        # A compressed stream's checksum is tested only at its end, where tarfile does not go.
        while file.fileobj and file.fileobj.read(_CHUNK):
            pass
