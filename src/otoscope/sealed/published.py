"""Hashes of all that any edition's sample has shown. What was public once is never held out again."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from otoscope.core.errors import InputError
from otoscope.core.item import Item
from otoscope.media.shared_sound import Peaks
from otoscope.sealed.copies import Copies
from otoscope.sealed.quotations import said_in
from otoscope.storage.files import digest_of, replacing, to_json


class Published:
    def __init__(self, sealed: Path) -> None:
        self._path = sealed / "published.json"
        try:
            stored = json.loads(self._path.read_bytes()) if self._path.exists() else {"marks": []}
            self.marks: set[str] = set(stored["marks"])
            self.said: set[int] = set(stored.get("said", ()))
            self.sounds: dict[str, Peaks] = {
                mark: np.array(peaks, np.int64) for mark, peaks in stored.get("sounds", {}).items()
            }
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(f"{self._path} is damaged; restore it from a copy, or choose another --out") from None

    def add(self, items: Sequence[Item], copies: Mapping[str, Copies], sounds: Mapping[str, Peaks]) -> None:
        self.marks |= {mark for item in items for mark in marks_of(item, copies[item.id])}
        self.said |= said_in(items)
        self.sounds |= {mark: peaks for mark, peaks in sounds.items() if mark in self.marks}
        stored = {"format": 1, "marks": sorted(self.marks), "said": sorted(self.said)}
        with replacing(self._path) as file:
            file.write(to_json(stored | {"sounds": {mark: peaks.tolist() for mark, peaks in self.sounds.items()}}))

    def require_free(self, folder: Path) -> None:
        """A folder is written to only if it is empty or holds an earlier sample of this suite."""
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            files = {path.stem for path in folder.glob("media/[!.]*")}
            if not files or files - {mark[:16] for mark in self.marks}:
                raise InputError(f"{folder} holds other files; name an empty folder for the sample with --sample")


def marks_of(item: Item, copies: Copies) -> Iterator[str]:
    """The same script in another voice gives as much away as the same recording."""
    yield from (copy.fingerprint for copy in copies if copy)
    if (transcript := item.transcript or item.asr_transcript) and (words := transcript.words.casefold()):
        yield digest_of(words)
