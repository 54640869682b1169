"""Changed copies of a recording, made once and kept in the cache."""

import threading
from collections.abc import Callable
from dataclasses import replace

from otoscope.core.audio import Audio, Recording
from otoscope.media import wav
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, replacing

# A recording's questions arrive together, and only the first should do the work.
_DERIVING = threading.Lock()


def derive(recording: Recording, recipe: object, change: Callable[[Audio], wav.Samples], cache: Cache) -> Recording:
    """`change` applied to the mix and to each channel. `recipe` is a JSON value that says all that it does."""

    def changed(audio: Audio) -> Audio:
        path = cache.path(Shelf.MEDIA, digest_of([audio.key, recipe]), ".wav")
        with _DERIVING:
            if not (path.exists() and (found := wav.open_conforming(path))):
                samples = change(audio)
                with replacing(path) as file:
                    file.write(wav.header(len(samples)) + wav.to_pcm(samples))
                found = wav.open_conforming(path)
        assert found
        return found

    return replace(recording, audio=changed(recording.audio), channels=tuple(map(changed, recording.channels)))
