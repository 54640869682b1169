"""A run folder's `media/`: copies of the recordings that were scored, named by their content."""

import re
import shutil
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from otoscope.core.item import Item
from otoscope.media.container import Undecodable
from otoscope.report.html.playable import converted, native_suffix
from otoscope.storage.cache import Cache
from otoscope.storage.files import file_digest, replacing

FOLDER = "media"
# Only files with such a name are ever removed. The second form is a copy that a crash cut short.
_OURS = re.compile(r"(otoscope-[0-9a-f]{20}-(?:sound|video))\.[a-z0-9]+|\.otoscope-[0-9a-f]{20}-.*\.partial")


@dataclass(frozen=True)
class ScoredFile:
    """A recording as it was when it was scored."""

    digest: str | None
    """`None` if it changed during the run, so that no file can be trusted to be the one."""
    stamp: tuple[int, int, int] = (0, 0, 0)
    """Its size and its times of change. While they hold, it is not read again."""


class Absence(Enum):
    MISSING = auto()
    EDITED = auto()
    UNREADABLE = auto()


@dataclass(frozen=True)
class Playlist:
    sound: dict[Path, str | Absence] = field(default_factory=dict)
    """For each file that an item names as its audio, the copy's address from the run folder."""
    video: dict[Path, str | Absence] = field(default_factory=dict)


def recordings(items: Iterable[Item]) -> list[Path]:
    return list(dict.fromkeys(path for item in items for path in (item.audio, item.video) if path))


def identify(items: Iterable[Item], known: Mapping[str, ScoredFile], scored_at: float | None) -> dict[str, ScoredFile]:
    """With `scored_at`, the files as they have stood since then are the scored ones. Otherwise `known` holds."""
    sources = {}
    for path in recordings(items):
        before = known.get(str(path))
        now = None if before and scored_at is None else _source(path, before)
        if now and scored_at is not None and scored_at < now.stamp[1] / 1e9 <= time.time():
            now = ScoredFile(None)
        if source := now or before:
            sources[str(path)] = source
    return sources


def _source(path: Path, before: ScoredFile | None) -> ScoredFile | None:
    try:
        status = path.stat()
        stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if before and before.stamp == stamp:
            return before
        return ScoredFile(file_digest(path), stamp) if path.is_file() else None
    except OSError:
        return None


def gather(run_folder: Path, items: Iterable[Item], sources: Mapping[str, ScoredFile]) -> Playlist:
    """Copy or convert what is not there yet."""
    folder, playlist = run_folder / FOLDER, Playlist()
    there = {match[1]: path.name for path in _ours(folder) if (match := _OURS.fullmatch(path.name))}

    def address(path: Path, kind: str) -> str | Absence:
        source = sources.get(str(path))
        if source is None or source.digest is None:
            return Absence.EDITED if source else Absence.MISSING
        stem = f"otoscope-{source.digest[:20]}-{kind}"
        if stem not in there:
            now = _source(path, source)
            if now is None or now.digest != source.digest:
                return Absence.EDITED if now else Absence.MISSING
            try:
                there[stem] = _store(path, folder / stem, picture=kind == "video")
            except (Undecodable, OSError):
                # The figures must not be lost to one recording; the page says that it has no player.
                return Absence.UNREADABLE
        return f"{FOLDER}/{there[stem]}"

    for item in items:
        for path, kind, found in ((item.audio, "sound", playlist.sound), (item.video, "video", playlist.video)):
            if path and path not in found:
                found[path] = address(path, kind)
    return playlist


def _store(path: Path, stem: Path, *, picture: bool) -> str:
    if suffix := native_suffix(path, picture=picture):
        with path.open("rb") as original, replacing(stem.with_suffix(f".{suffix}")) as copy:
            shutil.copyfileobj(original, copy)
    else:
        suffix, content = converted(path, Cache.default(), picture=picture)
        with replacing(stem.with_suffix(f".{suffix}")) as copy:
            copy.write(content)
    return f"{stem.name}.{suffix}"


def remove_stale(run_folder: Path, items: Iterable[Item], playlist: Playlist) -> None:
    """A copy that the suite itself names is by now the user's recording, and stays."""
    folder, named = run_folder / FOLDER, set(recordings(items))
    played = {*playlist.sound.values(), *playlist.video.values()}
    stale = [path for path in _ours(folder) if f"{FOLDER}/{path.name}" not in played and path.resolve() not in named]
    for path in stale:
        path.unlink()
    if stale and not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()


def _ours(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if _OURS.fullmatch(path.name)] if folder.is_dir() else []
