"""A run folder's `media/`: copies of the recordings that were scored, named by their content."""

import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import Self

from otoscope.core.item import Item
from otoscope.core.span import Span
from otoscope.media.container import Undecodable
from otoscope.media.digest import media_digest, stretch_digest
from otoscope.media.untagged import has_tags
from otoscope.report.html.playable import for_a_browser
from otoscope.storage.cache import Cache
from otoscope.storage.files import replacing
from otoscope.storage.shared_copies import share

FOLDER = "media"
CHANGED = "changed"
"""Ends the name of a copy of sound that a modifier changed."""
# Only files with such a name are ever removed. The second form is a copy that a crash cut short.
_OURS = re.compile(r"otoscope-[0-9a-f]{20}-(?:sound|video|changed)\.[a-z0-9]+|\.otoscope-[0-9a-f]{20}-.*\.partial")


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
class Played:
    """What one copy is of."""

    path: Path
    kind: str
    """`sound` for the file that an item names as its audio, or `video`."""
    excerpt: Span | None

    @classmethod
    def of(cls, item: Item) -> list[Self]:
        return [cls(path, kind, item.excerpt) for path, kind in ((item.audio, "sound"), (item.video, "video")) if path]

    @classmethod
    def earlier(cls, item: Item) -> list[Self]:
        """A dialogue's spoken turns before the item's own."""
        return [cls(turn.audio, "sound", turn.excerpt) for turn in item.history if turn.audio]

    def stem(self, digest: str) -> str:
        return f"otoscope-{stretch_digest(digest, self.excerpt)[:20]}-{self.kind}"


@dataclass(frozen=True)
class Playlist:
    addresses: dict[Played, str | Absence] = field(default_factory=dict)
    """Of each copy, from the run folder."""
    changed: dict[str, str] = field(default_factory=dict)
    """The same for sound that a modifier changed, by `Attempt.changed_sound`."""

    def of(self, item: Item) -> dict[str, str | Absence]:
        """By kind, the sound first."""
        return {each.kind: self.addresses[each] for each in Played.of(item) if each in self.addresses}


def recordings(items: Iterable[Item]) -> list[Path]:
    return list(dict.fromkeys(played.path for played in _all_played(items)))


def identify(
    items: Iterable[Item],
    known: Mapping[str, ScoredFile],
    scored_at: float | None,
    check: Callable[[], None] = lambda: None,
) -> dict[str, ScoredFile]:
    """With `scored_at`, the files as they have stood since then are the scored ones. Otherwise `known` holds.

    `check` is called before each file, here and in `gather`, and may raise to give up.
    """
    sources = {}
    for path in recordings(items):
        check()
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
        return ScoredFile(media_digest(path), stamp) if path.is_file() else None
    except OSError:
        return None


def gather(
    run_folder: Path,
    items: Iterable[Item],
    sources: Mapping[str, ScoredFile],
    *,
    decoded_anew: bool = False,
    check: Callable[[], None] = lambda: None,
) -> Playlist:
    """Copy or convert what is not there yet. `decoded_anew`: the same files may have given other sound than before."""
    folder = run_folder / FOLDER
    there, nearby = copies_in(folder), cache(lambda: media_nearby(run_folder))
    outdated = {stem for stem, path in there.items() if decoded_anew and path.suffix == ".flac"}

    def address(played: Played) -> str | Absence:
        check()
        source = sources.get(str(played.path))
        if source is None or source.digest is None:
            return Absence.EDITED if source else Absence.MISSING
        stem = played.stem(source.digest)
        try:
            if stem not in there and (why := absence(played.path, source)):
                return why
            if stem not in there or (stem in outdated and not absence(played.path, source)):
                there[stem] = store_playable(played, folder / stem, nearby())
            elif has_tags(there[stem]):
                # An earlier release copied files as they were.
                there[stem] = store_playable(Played(there[stem], played.kind, None), folder / stem)
        except (Undecodable, OSError):
            # The figures must not be lost to one recording; the page says that it has no player.
            return Absence.UNREADABLE
        return f"{FOLDER}/{there[stem].name}"

    return Playlist({played: address(played) for played in _all_played(items)})


def _all_played(items: Iterable[Item]) -> list[Played]:
    return list(dict.fromkeys(played for item in items for played in (*Played.of(item), *Played.earlier(item))))


def absence(path: Path, source: ScoredFile) -> Absence | None:
    """Why the file that was scored is no longer at hand, if it is not."""
    now = _source(path, source)
    return Absence.MISSING if now is None else Absence.EDITED if now.digest != source.digest else None


def media_nearby(run_folder: Path) -> list[Path]:
    """That of the runs beside this one: `nightly/*/media`, or for one of several suites `nightly/*/SUITE/media`."""
    run, found = run_folder.resolve(), list[Path]()
    for parent, below in ((run.parent, ""), (run.parent.parent, run.name)):
        with suppress(OSError):
            # `Path.is_dir` would raise for another user's closed folder.
            found += filter(os.path.isdir, (each / below / FOLDER for each in parent.iterdir()))
    return found


def store_playable(played: Played, stem: Path, nearby: Sequence[Path] = ()) -> Path:
    suffix, write = for_a_browser(played.path, played.excerpt, Cache.default(), picture=played.kind == "video")
    with replacing(path := stem.with_suffix(f".{suffix}")) as file:
        write(file)
    share(path, Cache.default(), original=played.path, nearby=nearby)
    return path


def remove_stale(run_folder: Path, items: Sequence[Item], sources: Mapping[str, ScoredFile], playlist: Playlist) -> int:
    """Removes the copies that are not played, except any that may be a recording's last. Returns their number."""
    folder, named = run_folder / FOLDER, set(recordings(items))
    played = {*playlist.addresses.values(), *playlist.changed.values()}
    # A copy that the suite itself names is by now the user's recording.
    unused = [path for path in _ours(folder) if f"{FOLDER}/{path.name}" not in played and path.resolve() not in named]
    if not unused:
        return 0
    replaceable = {path.stem: True for path in unused if path.stem.endswith(CHANGED)}
    is_any_unknown = False
    for each in _all_played(items):
        if (source := sources.get(str(each.path))) and source.digest:
            stem = each.stem(source.digest)
            replaceable[stem] = replaceable.get(stem) or not absence(each.path, source)
        is_any_unknown = is_any_unknown or source is None
    stale = [path for path in unused if path.suffix == ".partial" or replaceable.get(path.stem, not is_any_unknown)]
    for path in stale:
        path.unlink()
    if not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()
    return len(unused) - len(stale)


def copies_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in _ours(folder)}


def _ours(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if _OURS.fullmatch(path.name)] if folder.is_dir() else []
