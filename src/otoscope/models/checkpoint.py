"""Finding a model's files, in a folder or on the Hugging Face hub, and naming their revision."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from otoscope.core.errors import InputError
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, file_digest

_DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.jinja", "*.tiktoken"]
# Many repositories hold the same weights in several formats; only the first that is there is fetched.
_WEIGHTS = [["*.safetensors"], ["pytorch_model*.bin", "model.bin"]]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    revision: str
    """The hub's commit, or a hash of a folder's files."""

    def read(self, file_name: str) -> dict[str, Any]:
        """One of its JSON files; empty if it has none of that name."""
        path = self.folder / file_name
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{path} cannot be read ({error}); download or export the model again") from None


def find_checkpoint(name: str, cache: Cache) -> Checkpoint:
    """`name` is a folder, or a hub repository with an optional `@REVISION`."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise InputError(f"{folder} holds no config.json; name the folder that a model was saved in")
        return Checkpoint(str(folder.resolve()), folder, _folder_revision(folder, cache))
    if name.startswith((".", "/", "~")) or name.count("/") > 1 or "\\" in name:
        raise InputError(f"the model folder {name} does not exist")
    folder = _download(name, cache)
    return Checkpoint(name, folder, folder.name)


def _download(name: str, cache: Cache) -> Path:
    # Remembering a finished download spares the network, and keeps the revision from moving under a resume.
    key = digest_of(["download", name])
    remembered = cache.read(Shelf.MODELS, key)
    if remembered and all((Path(remembered["folder"]) / file).exists() for file in remembered["files"]):
        return Path(remembered["folder"])

    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    for weights in _WEIGHTS:
        try:
            found = snapshot_download(
                repository,
                revision=revision or None,
                allow_patterns=_DESCRIPTIONS + weights,
                ignore_patterns="*/*",
            )
        except Exception as error:  # the hub's client raises the errors of several HTTP libraries
            cause = str(error).strip().splitlines()[0] if str(error).strip() else type(error).__name__
            raise InputError(
                f"{name} could not be downloaded from Hugging Face ({cause}). "
                "Check the name, set HF_TOKEN for a gated model, or name a local folder"
            ) from error
        folder = Path(found)
        if any(any(folder.glob(pattern)) for pattern in weights):
            files = sorted(path.name for path in folder.iterdir())
            cache.write(Shelf.MODELS, key, {"folder": str(folder), "files": files})
            return folder
    raise InputError(f"{name} holds no safetensors or PyTorch weights; name a transformers checkpoint")


def _folder_revision(folder: Path, cache: Cache) -> str:
    patterns = [*_DESCRIPTIONS, *(pattern for weights in _WEIGHTS for pattern in weights)]
    paths = sorted({path.resolve(): path for pattern in patterns for path in folder.glob(pattern)}.values())
    stats = [
        (str(path.absolute()), (stat := path.stat()).st_size, stat.st_ctime_ns, stat.st_mtime_ns) for path in paths
    ]
    # Hashing gigabytes takes a while, so it is done again only when a file was touched.
    key = digest_of(["folder", stats])
    revision = cache.read(Shelf.MODELS, key)
    if not isinstance(revision, str):
        revision = digest_of({path.name: file_digest(path) for path in paths})[:40]
        cache.write(Shelf.MODELS, key, revision)
    return revision
