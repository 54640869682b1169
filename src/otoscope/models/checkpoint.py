"""Finding a model's files, in a folder or on the Hugging Face hub, and naming their revision."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from otoscope.core.errors import InputError
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of, file_digest

_DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.jinja", "*.tiktoken"]
# Many repositories hold the same weights in several formats; only the first that is there is fetched.
_WEIGHTS = [["*.safetensors"], ["pytorch_model*.bin", "model.bin"]]
# Subfolders, Mistral's `consolidated` files and variants such as `model.fp32-00001-of-00002.safetensors` are copies.
_UNUSED = ["*/*", "consolidated*", *(f"*.{kind}[.-]*" for kind in ("fp32", "fp16", "bf16", "fp8", "int8", "non_ema"))]
_SPEECH_ADAPTER = "speech-lora"
"""The subfolder in which Phi-4-multimodal keeps the weights that it hears with."""


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    revision: str
    """The hub's commit, or a hash of a folder's files."""

    @property
    def title(self) -> str:
        """Its name without the owner, the parent folders or the revision."""
        return Path(self.name if Path(self.name).is_absolute() else self.name.partition("@")[0]).name

    @property
    def model_type(self) -> str:
        return str(self.read("config.json").get("model_type"))

    @property
    def adapter(self) -> Path | None:
        """The folder of the LoRA weights that belong to it, if any do."""
        folders = (self.folder, self.folder / _SPEECH_ADAPTER)
        return next((folder for folder in folders if (folder / "adapter_config.json").is_file()), None)

    def chat_template(self, name: str = "default") -> str:
        """From whichever file holds it; empty if there is none. Some checkpoints name another for `tool_use`."""
        for path in (self.folder / "additional_chat_templates" / f"{name}.jinja", self.folder / "chat_template.jinja"):
            if path.is_file():
                return path.read_text(encoding="utf-8", errors="replace")
        stated = (self.read("tokenizer_config.json") | self.read("chat_template.json")).get("chat_template")
        if isinstance(stated, list):
            named = {each.get("name"): each.get("template") for each in stated}
            stated = named.get(name) or named.get("default")
        return str(stated or "")

    def read(self, file_name: str) -> dict[str, Any]:
        """One of its JSON files; empty if it has none of that name."""
        path = self.folder / file_name
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{path} cannot be read ({error}); download or export the model again") from None


def find_checkpoint(name: str, cache: Cache, *, vet: Callable[[Checkpoint], object] | None = None) -> Checkpoint:
    """`name` is a folder, or a hub repository with an optional `@REVISION`.

    Before weights are downloaded, `vet` is given the checkpoint without them, and may raise.
    """
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise InputError(f"{folder} holds no config.json; name the folder that a model was saved in")
        folder = folder.resolve()
        try:
            return Checkpoint(str(folder), folder, _folder_revision(folder, cache))
        except OSError as error:
            raise InputError(f"the model in {folder} cannot be read ({error})") from None
    if name.startswith((".", "/", "~")) or name.partition("@")[0].count("/") > 1 or "\\" in name:
        raise InputError(f"the model folder {name} does not exist")
    folder = _download(name, cache, vet)
    return Checkpoint(name, folder, folder.name)


def _download(name: str, cache: Cache, vet: Callable[[Checkpoint], object] | None) -> Path:
    # Remembering a finished download spares the network, and keeps the revision from moving under a resume.
    key = digest_of(["download", name])
    remembered = cache.read(Shelf.MODELS, key)
    if remembered and all((Path(remembered["folder"]) / file).exists() for file in remembered["files"]):
        return Path(remembered["folder"])

    repository, _, revision = name.partition("@")
    try:
        folder = _fetch_model(name, repository, revision or None, vet)
    except InputError:
        raise
    except Exception as error:  # the hub's client raises the errors of several HTTP libraries
        # Not remembered, since only the hub can say that no file is missing.
        if on_disk := _on_disk(repository, revision or None):
            return on_disk
        reason = error.__cause__ or error
        cause = str(reason).strip().partition("\n")[0] or type(reason).__name__
        raise InputError(
            f"{name} could not be downloaded from Hugging Face ({cause}). "
            "Check the name, set HF_TOKEN for a gated model, or name a local folder"
        ) from error
    cache.write(Shelf.MODELS, key, {"folder": str(folder), "files": sorted(path.name for path in folder.iterdir())})
    return folder


def _fetch_model(name: str, repository: str, revision: str | None, vet: Callable[[Checkpoint], object] | None) -> Path:
    if vet:
        folder = _fetch(repository, revision, _DESCRIPTIONS)
        if Checkpoint(name, folder, folder.name).model_type == "phi4_multimodal":
            _fetch(repository, revision, [f"{_SPEECH_ADAPTER}/adapter_config.json"], unused=())
        vet(Checkpoint(name, folder, folder.name))
    for weights in _WEIGHTS:
        if _holds(folder := _fetch(repository, revision, _DESCRIPTIONS + weights), weights):
            if (folder / _SPEECH_ADAPTER).is_dir():
                _fetch(repository, revision, [f"{_SPEECH_ADAPTER}/adapter_*"], unused=())
            return folder
    raise InputError(f"{name} holds no safetensors or PyTorch weights; name a transformers checkpoint")


def _fetch(repository: str, revision: str | None, patterns: list[str], unused: Sequence[str] = _UNUSED) -> Path:
    """Raises if the hub cannot be reached. Progress is shown only if there is something to download."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class Hidden(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

    wanted: dict[str, Any] = {"revision": revision, "allow_patterns": patterns, "ignore_patterns": list(unused)}
    files = snapshot_download(repository, **wanted, dry_run=True, tqdm_class=Hidden)
    bars = None if any(file.will_download for file in files) else Hidden
    return Path(snapshot_download(repository, **wanted, dry_run=False, tqdm_class=bars))


def _on_disk(repository: str, revision: str | None) -> Path | None:
    """The copy in the hub's cache, whichever program put it there, if all its weights have arrived."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(repository, "config.json", revision=revision)
    except ValueError:  # not a repository's name
        return None
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and any(_holds(folder, weights) for weights in _WEIGHTS) else None


def _holds(folder: Path, weights: list[str]) -> bool:
    """Whether it has weights of this format, and every shard if they are split."""
    names = {path.name for pattern in weights for path in folder.glob(pattern)}
    names -= {name for name in names for pattern in _UNUSED if fnmatch(name, pattern)}
    totals = [int(shard[1]) for name in names if (shard := re.search(r"-\d+-of-(\d+)\.", name))]
    return bool(names) and len(totals) >= max(totals, default=0)


def _folder_revision(folder: Path, cache: Cache) -> str:
    patterns = [
        *_DESCRIPTIONS,
        *(pattern for weights in _WEIGHTS for pattern in weights),
        f"{_SPEECH_ADAPTER}/adapter_*",
    ]
    paths = sorted({path for pattern in patterns for path in folder.glob(pattern)})
    stats = [
        (str(path.absolute()), (stat := path.stat()).st_size, stat.st_ctime_ns, stat.st_mtime_ns) for path in paths
    ]
    # Hashing gigabytes takes a while, so it is done again only when a file was touched.
    key = digest_of(["folder", stats])
    revision = cache.read(Shelf.MODELS, key)
    if not isinstance(revision, str):
        revision = digest_of({path.relative_to(folder).as_posix(): file_digest(path) for path in paths})[:40]
        with suppress(OSError):
            cache.write(Shelf.MODELS, key, revision)
    return revision
