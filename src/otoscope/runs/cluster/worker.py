"""What runs inside an actor. It holds files and models for the driver, and writes no reply anywhere."""

import asyncio
import os
import secrets
import shutil
import sys
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from importlib import invalidate_caches
from pathlib import Path

from otoscope.core import errors
from otoscope.core.audio import Audio
from otoscope.core.errors import InputError, OtoscopeError, RunStopped
from otoscope.core.request import Part, Reply, Request
from otoscope.core.video import Video
from otoscope.models.base import Model
from otoscope.models.registry import open_model, open_recogniser
from otoscope.runs.cluster.bundle import ModelBundle, versions
from otoscope.runs.cluster.preparation import Preparation
from otoscope.storage.cache import Cache, Shelf

_KINDS = (errors.RateLimited, errors.Unreachable, errors.TransientFailure, errors.TooLong, errors.CallFailed)


@dataclass(frozen=True)
class ReturnedError:
    """A model's own error, sent back as a value so that it is not taken for the loss of the actor."""

    error: OtoscopeError

    @classmethod
    def of(cls, error: OtoscopeError) -> "ReturnedError":
        """As one of our own kinds, since a subclass may not survive pickling."""
        kind = next((kind for kind in (*_KINDS, InputError) if isinstance(error, kind)), RunStopped)
        plain = kind(str(error))
        vars(plain).update({name: value for name, value in vars(error).items() if name in ("excess", "retry_after")})
        return cls(plain)


class Worker:
    """File names are relative to a scratch folder of its own, in this node's cache."""

    def __init__(self, run: str, threads: int) -> None:
        # Ray would leave PyTorch one thread.
        os.environ["OMP_NUM_THREADS"] = str(threads)
        self._cache = Cache.default()
        self._scratch = self._cache.folder(Shelf.MEDIA) / f"ray-{run}" / secrets.token_hex(4)
        self._models: dict[int, tuple[Model, AbstractAsyncContextManager[object]]] = {}

    async def versions(self) -> dict[str, str]:
        return versions()

    async def write(self, name: str, offset: int, content: bytes) -> None:
        path = self._scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("r+b" if offset else "wb") as file:
            file.seek(offset)
            file.write(content)

    async def read(self, name: str, offset: int, size: int) -> bytes:
        with (self._scratch / name).open("rb") as file:
            file.seek(offset)
            return file.read(size)

    async def discard(self, name: str) -> None:
        shutil.rmtree(self._scratch / name, ignore_errors=True)

    async def prepare(self, preparation: Preparation, into: str) -> dict[str, int]:
        """Returns the sizes of the files that it left in the cache folder `into`, by their paths within it."""
        cache = Cache(self._scratch / into)
        await asyncio.to_thread(replace(preparation, path=self._scratch / preparation.path).carry_out, cache)
        made = (path for path in cache.root.rglob("*") if path.is_file())
        return {path.relative_to(cache.root).as_posix(): path.stat().st_size for path in made}

    async def has_weights(self, bundle: ModelBundle) -> bool:
        return self._weights(bundle).exists()

    async def keep_weights(self, bundle: ModelBundle, name: str) -> None:
        """They outlast the run, so that they travel once."""
        target = self._weights(bundle)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            (self._scratch / name).rename(target)
        except OSError:
            # Another run may have brought the same revision meanwhile.
            if not target.exists():
                raise

    async def open(self, number: int, bundle: ModelBundle, beside_driver: bool) -> str | None:
        """Returns why the model cannot be had here, if it cannot. `beside_driver`: the driver's files are at hand."""
        try:
            model = await asyncio.to_thread(self._open, bundle, beside_driver)
        except OtoscopeError as error:
            return str(error)
        self._models[number] = model, asyncio.Semaphore(model.slots) if model.slots else nullcontext()
        return None

    async def reply(self, number: int, request: Request) -> Reply | ReturnedError:
        model, slots = self._models[number]
        try:
            async with slots:
                return await model.reply(request.map_parts(self._found))
        except OtoscopeError as error:
            return ReturnedError.of(error)

    async def close(self, number: int, complete: bool) -> None:
        if opened := self._models.get(number):
            await opened[0].close(complete=complete)

    async def tidy(self) -> None:
        """Recordings do not stay on a node. This also takes those of the run's actors that died here."""
        shutil.rmtree(self._scratch.parent, ignore_errors=True)

    def _open(self, bundle: ModelBundle, beside_driver: bool) -> Model:
        spec = bundle.spec
        if bundle.folder:
            spec = f"{spec.partition(':')[0]}:{bundle.folder if beside_driver else self._weights(bundle)}"
        if bundle.roots:
            self._make_importable(bundle, beside_driver)
        options = replace(bundle.options, cache=self._cache)
        model = (open_recogniser if bundle.recogniser else open_model)(spec, options)
        mine, theirs = model.identity() | {"model": None}, bundle.identity | {"model": None}
        if differing := [name for name in sorted(mine | theirs) if mine.get(name) != theirs.get(name)]:
            name = differing[0]
            raise RunStopped(f"its {name} is {mine.get(name)!r} there and {theirs.get(name)!r} here; make them alike")
        if model.accepts != bundle.accepts:
            raise RunStopped("it accepts other input there than here; make them alike")
        # Its warnings and errors name it, and must read as they do under the local executor.
        model.set_display_name(bundle.name)
        return model

    def _make_importable(self, bundle: ModelBundle, beside_driver: bool) -> None:
        roots = bundle.roots if beside_driver else (self._scratch / "python",)
        if not beside_driver:
            roots[0].mkdir(parents=True, exist_ok=True)
            for name, source in bundle.sources.items():
                (roots[0] / name).parent.mkdir(parents=True, exist_ok=True)
                (roots[0] / name).write_bytes(source)
        # Ray puts the driver's working folder on every node's path, where it may hold something else.
        sys.path[:] = [entry for entry in sys.path if entry != str(bundle.roots[0])]
        # Last, as on the driver, so that a stray file cannot stand in for an installed package.
        sys.path.extend(str(root) for root in reversed(roots))
        os.chdir(roots[0])
        invalidate_caches()

    def _weights(self, bundle: ModelBundle) -> Path:
        """The folder keeps its name, by which a model's family and habits are told."""
        assert bundle.folder
        return self._cache.path(Shelf.MODELS, str(bundle.identity["revision"]), ".shipped") / bundle.folder.name

    def _found(self, part: Part) -> Part:
        if isinstance(part, Video) and part.sound:
            part = replace(part, sound=replace(part.sound, path=self._scratch / part.sound.path))
        return replace(part, path=self._scratch / part.path) if isinstance(part, Audio | Video) else part
