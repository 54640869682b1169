"""The folder in which runs share replies, decoded sound and converted models.

An entry is a file named by the hash of all that went into it and put in place by a rename, so any
number of processes can share the folder without a lock, on network file systems too.
"""

import json
import os
import shutil
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from otoscope.storage.files import replacing, to_json, write_failure

FORMAT = 1


class Shelf(StrEnum):
    REPLIES = "replies"
    MEDIA = "media"
    MODELS = "models"


@dataclass(frozen=True)
class Cache:
    root: Path

    @classmethod
    def default(cls) -> "Cache":
        chosen = os.environ.get("OTOSCOPE_CACHE")
        return cls(Path(chosen).expanduser().absolute() if chosen else user_cache_path("otoscope"))

    def folder(self, shelf: Shelf) -> Path:
        # OTOSCOPE_CACHE may name a folder that holds other things; only this one is ever cleared.
        return self.root / f"otoscope-v{FORMAT}" / shelf

    def path(self, shelf: Shelf, key: str, suffix: str = "") -> Path:
        return self.folder(shelf) / key[:2] / f"{key}{suffix}"

    def read(self, shelf: Shelf, key: str) -> Any:
        """The JSON value under `key`; `None` if it is absent or damaged."""
        try:
            return json.loads(self.path(shelf, key, ".json").read_bytes())
        except (OSError, ValueError):
            return None

    def write(self, shelf: Shelf, key: str, value: object) -> None:
        with replacing(self.path(shelf, key, ".json"), durable=False) as file:
            file.write(to_json(value))

    def write_failure(self, error: OSError) -> str:
        return f"{write_failure(f'the cache in {self.root}', error)}, or set OTOSCOPE_CACHE to another folder"

    def size(self, shelf: Shelf) -> tuple[int, int]:
        """The files on a shelf, and their bytes."""
        sizes = [path.stat().st_size for path in self.folder(shelf).rglob("*") if path.is_file()]
        return len(sizes), sum(sizes)

    def clear(self, shelf: Shelf) -> None:
        if self.folder(shelf).exists():
            shutil.rmtree(self.folder(shelf))
