"""The driver's side of one actor: starting it, and bringing it the files and models that it lacks."""

import asyncio
import hashlib
import secrets
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import ray
from ray.exceptions import RayActorError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from otoscope.core.audio import Audio
from otoscope.core.errors import CallFailed, RunStopped, Unreachable
from otoscope.core.request import Part, Reply, Request
from otoscope.core.video import Video
from otoscope.runs.cluster.bundle import ModelBundle, versions
from otoscope.runs.cluster.placement import Placement
from otoscope.runs.cluster.preparation import Preparation
from otoscope.runs.cluster.worker import ReturnedError, Worker
from otoscope.storage.cache import Cache
from otoscope.storage.files import replacing

_CHUNK = 16 * 2**20
"""Bytes in one message, so that neither a long video nor a model's weights need fit in memory."""
_START_SECONDS = 120

Medium = TypeVar("Medium", Audio, Video)


class Actor:
    """One life of a worker process. Once it is `lost`, all that it was sent is gone, and another takes its place."""

    def __init__(self, placement: Placement, run: str, node_lock: asyncio.Lock) -> None:
        self.lost = False
        self._node, self._node_lock = placement.node, node_lock
        self._beside_driver = placement.node.id == ray.get_runtime_context().get_node_id()
        self._steps: dict[Hashable, asyncio.Task[None]] = {}
        on_node = NodeAffinitySchedulingStrategy(placement.node.id, soft=False)
        # No CPUs are reserved: on a shared cluster, a replica that asked for a node's worth might never start.
        remote: Any = ray.remote(num_cpus=0, num_gpus=placement.gpus, scheduling_strategy=on_node)(Worker)
        self.handle = remote.remote(run, placement.threads)

    async def reply(self, number: int, bundle: ModelBundle, request: Request) -> Reply | ReturnedError:
        await self._once("start", self._start)
        await self._once(number, partial(self._open, number, bundle))
        brought = {part: await self._brought(part) for part in request.parts}
        outcome: Reply | ReturnedError = await self._call("reply", number, request.map_parts(brought.__getitem__))
        if isinstance(outcome, ReturnedError) and isinstance(outcome.error, RunStopped):
            raise RunStopped(f"on the node {self._node.host}, {outcome.error}")
        return outcome

    async def prepare(self, preparation: Preparation, cache: Cache) -> None:
        await self._once("start", self._start)
        job = secrets.token_hex(8)
        # FFmpeg takes a hint from the suffix. The rest of the name stays with the driver.
        name, made = f"{job}/source{preparation.path.suffix}", f"{job}/made"
        await self._send(preparation.path, name)
        sizes = await self._call("prepare", replace(preparation, path=Path(name)), made)
        # An entry's description goes last, as it tells other runs that the files are there.
        for entry in sorted(sizes, key=lambda entry: entry.endswith(".json")):
            with replacing(cache.root / entry, durable=False) as file:
                for offset in range(0, sizes[entry], _CHUNK):
                    file.write(await self._call("read", f"{made}/{entry}", offset, _CHUNK))
        await self._call("discard", job)

    async def close(self, number: int, *, complete: bool) -> None:
        if number in self._steps and not self.lost:
            await self._call("close", number, complete)

    async def _start(self) -> None:
        try:
            theirs = await asyncio.wait_for(self._call("versions"), _START_SECONDS)
        except TimeoutError:
            raise self._lose(f"it did not start in {_START_SECONDS} s; another job may hold its GPU") from None
        for package, mine in versions().items():
            if theirs.get(package, mine) != mine:
                raise RunStopped(
                    f"the node {self._node.host} has {package} {theirs[package]} and this machine {mine}, "
                    "which could change the results; install the same version on both"
                )

    async def _open(self, number: int, bundle: ModelBundle) -> None:
        if bundle.folder and not self._beside_driver:
            # A node's replicas share its cache, so one of them brings the weights for all.
            async with self._node_lock:
                if not await self._call("has_weights", bundle):
                    for path in bundle.weights():
                        await self._send(path, f"weights-{number}/{path.name}")
                    await self._call("keep_weights", bundle, f"weights-{number}")
        if obstacle := await self._call("open", number, bundle, self._beside_driver):
            raise RunStopped(f"{bundle.name} cannot be used on the node {self._node.host}: {obstacle}")

    async def _brought(self, part: Part) -> Part:
        if isinstance(part, Video):
            return replace(await self._with_file(part), sound=part.sound and await self._with_file(part.sound))
        return await self._with_file(part) if isinstance(part, Audio) else part

    async def _with_file(self, medium: Medium) -> Medium:
        async def send() -> None:
            if await self._send(medium.path, medium.digest) != medium.digest:
                raise CallFailed(f"{medium.path} changed during the run; run the command again")

        await self._once(medium.digest, send)
        return replace(medium, path=Path(medium.digest))

    async def _send(self, path: Path, name: str) -> str:
        """Returns the SHA-256 of what was sent."""
        digest, offset = hashlib.sha256(), 0
        try:
            with path.open("rb") as file:
                while True:
                    content = await asyncio.to_thread(file.read, _CHUNK)
                    await asyncio.to_thread(digest.update, content)
                    await self._call("write", name, offset, content)
                    offset += len(content)
                    if len(content) < _CHUNK:
                        return digest.hexdigest()
        except OSError as error:
            raise CallFailed(f"{path} can no longer be read ({error.strerror}); run the command again") from None

    async def _once(self, key: Hashable, step: Callable[[], Awaitable[None]]) -> None:
        """The requests that need one step wait for it together."""

        async def take() -> None:
            await step()

        if key not in self._steps:
            self._steps[key] = asyncio.create_task(take())
            # Its error is raised to whoever waits. If the run has ended and nobody does, it is of no interest.
            self._steps[key].add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.shield(self._steps[key])

    async def _call(self, method: str, *arguments: object) -> Any:
        try:
            return await getattr(self.handle, method).remote(*arguments)
        except RayTaskError as error:
            cause = f"{type(error.cause).__name__}: {_last_line(error.cause)}"
            raise RunStopped(f"the worker on the node {self._node.host} failed ({cause})") from None
        except RayError as error:
            if isinstance(error, RayActorError) and error.actor_init_failed:
                raise RunStopped(
                    f"no worker can start on the node {self._node.host} ({_last_line(error)}); "
                    "install Otoscope there, in the Python that runs Ray"
                ) from None
            raise self._lose(type(error).__name__) from None

    def _lose(self, cause: str) -> Unreachable:
        if not self.lost:
            self.lost = True
            # One that is only out of reach would keep its GPU from the one that replaces it.
            ray.kill(self.handle)
        return Unreachable(f"the worker on the node {self._node.host} was lost: {cause}")


def _last_line(error: BaseException) -> str:
    return str(error).strip().rpartition("\n")[2].strip()
