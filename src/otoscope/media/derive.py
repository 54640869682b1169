"""Changed copies of a recording, made once and kept in the cache."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from otoscope.core.audio import Audio, Recording
from otoscope.core.once import Once
from otoscope.media import wav
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, replacing

# The cache on disk keeps the results. A change holds a whole recording in memory, several times over.
_COPIES = Once[Audio](keep=0, at_once=2)


def derive(recording: Recording, recipe: object, change: Callable[[Audio], wav.Samples], cache: Cache) -> Recording:
    """`change` applied to the mix and to each channel. `recipe` is a JSON value that says all that it does."""

    def changed(audio: Audio) -> Audio:
        path = cache.path(Shelf.MEDIA, digest_of([audio.key, recipe]), ".wav")
        return _COPIES.get(path, lambda: _stored(path, lambda: change(audio)))

    return replace(recording, audio=changed(recording.audio), channels=tuple(map(changed, recording.channels)))


def _stored(path: Path, make: Callable[[], wav.Samples]) -> Audio:
    if not (path.exists() and (found := wav.open_conforming(path))):
        samples = make()
        with replacing(path) as file:
            file.write(wav.header(len(samples)) + wav.to_pcm(samples))
        found = wav.open_conforming(path)
    assert found
    return found
