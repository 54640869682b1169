"""Copies in `media/` of the sound as modifiers left it, so that added noise and masks can be heard."""

import re
from contextlib import suppress
from pathlib import Path

from otoscope.analysis.summary import Summary
from otoscope.media.container import Undecodable
from otoscope.media.encode import write_encoded
from otoscope.media.signal import Signal
from otoscope.media.wav import open_conforming
from otoscope.report.html.media import CHANGED, FOLDER, media_nearby
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import replacing
from otoscope.storage.shared_copies import share

MOST_SECONDS = 2 * 3600
"""About 200 MB. Every level of an audiogram would otherwise copy the whole suite again."""


def keep_changed_sound(run_folder: Path, summary: Summary) -> dict[str, str]:
    """The address of each copy, by `Attempt.changed_sound`. The sound of failures is kept first."""
    lengths = {
        key: result.attempt.seconds or 0
        for result in sorted(summary.results, key=lambda result: result.correct)
        if re.fullmatch("[0-9a-f]{20,}", key := result.attempt.changed_sound or "")
    }
    addresses, left, nearby = {}, float(MOST_SECONDS), media_nearby(run_folder) if lengths else []
    for key, seconds in lengths.items():
        address = f"{FOLDER}/otoscope-{key[:20]}-{CHANGED}.flac"
        if seconds <= left and _copied(key, run_folder / address, nearby):
            addresses[key] = address
            left -= seconds
    return addresses


def _copied(key: str, path: Path, nearby: list[Path]) -> bool:
    # The figures must not be lost to a cleared cache; the page says that the sound was not kept.
    with suppress(OSError, Undecodable):
        if not path.exists() and (audio := open_conforming(Cache.default().path(Shelf.MEDIA, key, ".wav"))):
            with replacing(path) as file:
                write_encoded(file, Signal.of(audio), "flac")
            share(path, Cache.default(), nearby=nearby)
    return path.exists()
