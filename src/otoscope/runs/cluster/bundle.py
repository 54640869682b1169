"""All that a node needs to open the model that the driver has opened, and to prove that it is the same."""

import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from otoscope.core.request import Capabilities
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.models.checkpoint import find_checkpoint
from otoscope.models.registry import NameKind, back_end_of

_DECISIVE = ("otoscope", "av", "ctranslate2", "faster-whisper", "tokenizers", "torch", "transformers")
"""The packages whose version can change decoded sound or a reply."""
_TRAINING_STATE = (".pt", ".pth")


@dataclass(frozen=True)
class ModelBundle:
    spec: str
    """A hub model's is pinned to the driver's revision."""
    options: ModelOptions
    recogniser: bool
    identity: Identity
    accepts: Capabilities
    folder: Path | None = None
    """The driver's folder of weights, where they are not from the hub."""
    sources: Mapping[str, bytes] = field(default_factory=dict)
    """The user's Python files, by their path within the import root."""
    roots: tuple[Path, ...] = ()
    """Where the driver found them. The first is its working folder."""

    @property
    def name(self) -> str:
        return str(self.identity.get("model", self.spec))

    def weights(self) -> list[Path]:
        files = self.folder.iterdir() if self.folder else ()
        return sorted(path for path in files if path.is_file() and path.suffix not in _TRAINING_STATE)


def bundle_for(model: Model, spec: str, options: ModelOptions, *, recogniser: bool) -> ModelBundle:
    bundle = ModelBundle(spec, options, recogniser, model.identity(), model.accepts)
    scheme, _, name = spec.partition(":")
    name_kind = back_end_of(spec).name_kind
    if name_kind is NameKind.MODULE:
        package = name.partition(":")[0].partition(".")[0]
        roots = tuple(dict.fromkeys([Path.cwd(), *(path.parent for path in _locations(package))]))
        return replace(bundle, roots=roots, sources=dict(_sources(roots)))
    if name_kind is NameKind.CHECKPOINT:
        checkpoint = find_checkpoint(name, options.cache)
        if Path(checkpoint.name).is_absolute():
            return replace(bundle, folder=checkpoint.folder)
        return replace(bundle, spec=f"{scheme}:{name.partition('@')[0]}@{checkpoint.revision}")
    return bundle


def versions() -> dict[str, str]:
    """Without a build's label, such as `+cu128`: a driver without a GPU need not have the nodes' build."""
    found = {}
    for package in _DECISIVE:
        with suppress(PackageNotFoundError):
            found[package] = version(package).partition("+")[0]
    return found


def _locations(name: str) -> list[Path]:
    """The file of a top-level module that has been imported, or the folders of such a package."""
    # Read from the dictionary, since some libraries' modules import more on every missing attribute.
    attributes = getattr(sys.modules.get(name), "__dict__", {})
    found = attributes.get("__path__") or filter(None, [attributes.get("__file__")])
    return [Path(path).absolute() for path in found]


def _sources(roots: tuple[Path, ...]) -> Iterator[tuple[str, bytes]]:
    """The modules in each root and the packages imported from it. What is installed must be installed on the nodes."""
    installed = {Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")}
    names = [name for name in list(sys.modules) if "." not in name and name != "otoscope"]
    imported = [path for name in names for path in _locations(name)]
    # Of two files of one name, the later wins, which is the one beside the model.
    for root in roots:
        if root in installed or root.name in ("site-packages", "dist-packages"):
            continue
        packages = [path for path in imported if path.parent == root and path.is_dir()]
        for path in [*root.glob("*.py"), *(path for package in packages for path in package.rglob("*.py"))]:
            if path.is_file():
                yield path.relative_to(root).as_posix(), path.read_bytes()
