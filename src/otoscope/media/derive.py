"""Changed copies of a recording, made once and kept in the cache."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from otoscope.core.audio import Audio, Recording
from otoscope.core.once import Once
from otoscope.media import wav
from otoscope.media.digest import media_digest
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, replacing

Change = Callable[[Audio], Iterable[wav.Samples]]

# The cache on disk keeps the results. A change holds a block of sound in memory, several times over.
_FILES = Once[Path](keep=0, at_once=2)


def derive(recording: Recording, recipe: object, change: Change, cache: Cache) -> Recording:
    """`change` applied to the mix and to each channel. `recipe` is a JSON value that says all that it does."""

    def changed(audio: Audio) -> Audio:
        path = cached_file(cache, [audio.key, recipe], ".wav", lambda file: wav.write(file, change(audio)))
        found = wav.open_conforming(path)
        assert found
        return found

    return replace(recording, audio=changed(recording.audio), channels=tuple(map(changed, recording.channels)))


def cached_file(cache: Cache, recipe: object, suffix: str, write: Callable[[BinaryIO], object]) -> Path:
    """The file that `write` makes. It is made again if it is no longer as it was written."""
    key = digest_of(recipe)
    path = cache.path(Shelf.MEDIA, key, suffix)

    def checked() -> Path:
        if not (path.exists() and cache.read(Shelf.MEDIA, key) == {"digest": media_digest(path)}):
            with replacing(path) as file:
                write(file)
            cache.write(Shelf.MEDIA, key, {"digest": media_digest(path)})
        return path

    return _FILES.get(path, checked)
