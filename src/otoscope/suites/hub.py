"""Downloading one commit of a data set from Hugging Face, into the hub's own cache."""

import errno
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, Any

from otoscope.core.errors import InputError
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, replacing

_COMMIT = re.compile("[0-9a-f]{40}")
_LEADS_OUT = re.compile(r"^[/\\]|^[A-Za-z]:|(?:^|[/\\])\.\.(?:$|[/\\])")
_WORKERS = 8
_LISTING_TIMEOUT = 60


class DownloadFailed(InputError):
    """The data set could not be listed or fetched. What did arrive is kept."""


@dataclass(frozen=True)
class Snapshot:
    commit: str
    files: tuple[str, ...]

    def only(self, patterns: Sequence[str]) -> "Snapshot":
        """With the files that match one of `patterns`, in which `*` also matches `/`."""
        names = (name for name in self.files if any(fnmatchcase(name, pattern) for pattern in patterns))
        return Snapshot(self.commit, tuple(names))


class DataSet:
    def __init__(self, repo: str, mirror: str | None = None) -> None:
        from huggingface_hub import constants

        if mirror is not None and not re.match(r"https?://[^/\s]", mirror):
            raise InputError(f"--mirror '{mirror}' is no address; write it as https://HOST")
        self._repo = repo
        self._endpoint = (mirror or os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")
        # The user's token is for the hub that they set up, not for a server named in passing.
        self._token = False if mirror else None
        self._home = Path(constants.HF_HUB_CACHE).expanduser() / f"datasets--{repo.replace('/', '--')}"

    def pin(self, revision: str | None, cache: Cache) -> Snapshot:
        """The commit of `revision`; without one, the commit that was last pinned, or else the default branch's."""
        # As a ref, it also keeps `hf cache prune` from deleting files that a suite points at.
        ref = self._home / "refs" / "otoscope"
        if revision is None and ref.is_file() and _COMMIT.fullmatch(pinned := ref.read_text(errors="replace").strip()):
            revision = pinned
        known = cache.read(Shelf.MEDIA, self._listing_key(revision))
        snapshot = Snapshot(revision, tuple(known)) if revision and isinstance(known, list) else self._list(revision)
        cache.write(Shelf.MEDIA, self._listing_key(snapshot.commit), snapshot.files)
        with replacing(ref) as file:
            file.write(snapshot.commit.encode())
        return snapshot

    def download(self, snapshot: Snapshot, track: Callable[[list[str]], Iterable[str]] = iter) -> Path:
        """The folder of its files. Those that are there already cost no request."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import tqdm

        class Hidden(tqdm):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def fetch(name: str) -> None:
            hf_hub_download(
                self._repo,
                name,
                repo_type="dataset",
                revision=snapshot.commit,
                cache_dir=self._home.parent,
                endpoint=self._endpoint,
                token=self._token,
                tqdm_class=Hidden,
            )

        names = list(snapshot.files)
        if outside := next((name for name in names if _LEADS_OUT.search(name)), None):
            raise DownloadFailed(f"{self._endpoint} lists '{outside}', which lies outside {self._repo}")
        pool = ThreadPoolExecutor(_WORKERS)
        try:
            fetches = {name: pool.submit(fetch, name) for name in names}
            for name in track(names):
                if error := fetches[name].exception():
                    raise self._failure(f"{name} of {self._repo}", error) from error
        finally:
            pool.shutdown(cancel_futures=True)
        (folder := self._home / "snapshots" / snapshot.commit).mkdir(parents=True, exist_ok=True)
        return folder

    @contextmanager
    def open_zip(self, commit: str, name: str) -> Iterator[zipfile.ZipFile]:
        """Only the ranges that are read are fetched."""
        from huggingface_hub import HfFileSystem

        try:
            files = HfFileSystem(endpoint=self._endpoint, token=self._token)
            source: IO[bytes]
            with files.open(f"datasets/{self._repo}@{commit}/{name}") as source, zipfile.ZipFile(source) as file:
                yield file
        except Exception as error:
            # zipfile reports a failed read of its index as a bad file.
            cause = error.__context__ if isinstance(error.__context__, OSError) else error
            if isinstance(cause, zipfile.BadZipFile | zlib.error | ValueError):
                raise
            raise self._failure(f"{name} of {self._repo}", cause) from error

    def _list(self, revision: str | None) -> Snapshot:
        from huggingface_hub import HfApi

        try:
            # One request. The tree listing has pages, whose links a mirror may leave pointing at the hub itself.
            api = HfApi(endpoint=self._endpoint, token=self._token)
            info = api.dataset_info(self._repo, revision=revision, timeout=_LISTING_TIMEOUT)
        except Exception as error:  # The hub's HTTP library, and so its errors, differ from version to version.
            raise self._failure(self._repo + (f" at {revision}" if revision else ""), error) from error
        if not _COMMIT.fullmatch(str(info.sha)) or not info.siblings:
            raise DownloadFailed(f"{self._endpoint} gave no commit or no files for {self._repo}")
        return Snapshot(str(info.sha), tuple(file.rfilename for file in info.siblings))

    def _listing_key(self, commit: str | None) -> str:
        return digest_of(["data set files", self._repo, commit])

    def _failure(self, what: str, error: BaseException) -> BaseException:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return OSError(error.errno, error.strerror, error.filename)
        if isinstance(error, FileNotFoundError) and error.__cause__:
            error = error.__cause__  # The library reports every refusal as a file that is not in its cache.
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        return DownloadFailed(f"{what} could not be downloaded from {self._endpoint}: {cause}")
