"""The uploads that are still to be deleted, kept in the cache so that they outlast a stopped run."""

import time
from contextlib import suppress
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, replacing

_MARGIN = 600
"""Seconds. A file that expires sooner might be gone before a request for it is answered."""


class Upload(BaseModel):
    """A file as the Files API describes it."""

    name: str = Field(pattern=r"^files/[A-Za-z0-9_-]{1,100}$")
    uri: str
    state: str | None = None
    expiration_time: AwareDatetime | None = Field(None, alias="expirationTime")

    @property
    def expiring(self) -> bool:
        return self.expiration_time is not None and self.expiration_time.timestamp() < time.time() + _MARGIN


class PendingUploads:
    """A file for each upload, so that runs which upload one recording at once both leave their record."""

    def __init__(self, cache: Cache, owner: object) -> None:
        self._folder = cache.folder(Shelf.MEDIA) / "uploads" / digest_of(owner)
        # For a cache that cannot be written, or is cleared during the run.
        self._own: dict[Path, Upload] = {}

    def add(self, content_key: str, upload: Upload) -> None:
        path = self._folder / f"{digest_of(content_key)}.{digest_of(upload.name)}.json"
        self._own[path] = upload
        with suppress(OSError), replacing(path, durable=False) as file:
            file.write(upload.model_dump_json(by_alias=True).encode())

    def uploads(self, content_key: str | None = None) -> list[Upload]:
        """Those of one recording, or all."""
        pattern = f"{digest_of(content_key) if content_key else '*'}.*.json"
        found = {path: upload for path, upload in self._own.items() if path.match(pattern)}
        for path in self._folder.glob(pattern):
            with suppress(OSError, ValidationError):
                found[path] = Upload.model_validate_json(path.read_bytes())
        return list(found.values())

    def remove(self, upload: Upload) -> None:
        self._own = {path: each for path, each in self._own.items() if each.name != upload.name}
        with suppress(OSError):
            for path in self._folder.glob(f"*.{digest_of(upload.name)}.json"):
                path.unlink()
