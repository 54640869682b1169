"""A run's actors. Each holds all its local models, so that a cascade's two stages share a GPU and a recording."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count

import ray

from otoscope.core.errors import CallFailed, OtoscopeError, RunStopped
from otoscope.core.request import Reply, Request
from otoscope.models.base import Identity, Model, ModelOptions
from otoscope.runs.cluster.actor import Actor
from otoscope.runs.cluster.bundle import ModelBundle, bundle_for
from otoscope.runs.cluster.placement import Node, Placement, place_replicas
from otoscope.runs.cluster.preparation import Preparation
from otoscope.runs.cluster.session import connected
from otoscope.runs.cluster.worker import ReturnedError
from otoscope.runs.loop import drive
from otoscope.runs.routing import Router
from otoscope.storage.cache import Cache

_QUEUE = 8
"""Requests that may wait for each slot, so that one busy replica does not hold up the others' work."""
_CLOSE_SECONDS = 10


class ActorPool:
    """An actor starts at its first request, so a finished run starts none."""

    def __init__(self, placements: Sequence[Placement], say: Callable[[str], None]) -> None:
        self.placements = placements
        self._router = Router(((f"replica {replica + 1}", replica) for replica in range(len(placements))), say)
        self._actors: dict[int, Actor] = {}
        self._node_locks: dict[Node, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._run, self._numbers = secrets.token_hex(8), count()

    def host(self, model: Model, spec: str, options: ModelOptions, *, recogniser: bool) -> Model:
        """`model` is the driver's own, opened from the other arguments. It is never loaded."""
        return _Hosted(self, next(self._numbers), model, bundle_for(model, spec, options, recogniser=recogniser))

    def prepare(self, preparations: Sequence[Preparation], cache: Cache, done: Callable[[], None]) -> None:
        queue = iter(preparations)

        async def prepare_on(preparation: Preparation, replica: int) -> None:
            await self._actor(replica).prepare(preparation, cache)

        async def work() -> None:
            for preparation in queue:
                # What no replica could take is left to the suite's check, which decodes it here.
                with suppress(CallFailed):
                    await self._router.send("", partial(prepare_on, preparation))
                done()

        async def supervise() -> None:
            await asyncio.gather(*(work() for each in self.placements for _ in range(min(each.threads, 4) + 1)))

        drive(supervise())

    async def reply(self, number: int, bundle: ModelBundle, request: Request) -> Reply:
        outcome = await self._router.send(
            request.affinity, lambda replica: self._actor(replica).reply(number, bundle, request)
        )
        if isinstance(outcome, ReturnedError):
            raise outcome.error
        return outcome

    async def close(self, number: int, *, complete: bool) -> None:
        async def close(actor: Actor) -> None:
            # Every reply is stored by now, whatever becomes of the actor.
            with suppress(OtoscopeError, TimeoutError):
                await asyncio.wait_for(actor.close(number, complete=complete), _CLOSE_SECONDS)

        await asyncio.gather(*map(close, self._actors.values()))

    def end(self) -> None:
        # Where an actor died, a new one clears away the recordings that it left.
        handles = [self._actor(replica).handle for replica in list(self._actors)]
        if handles:
            ray.wait([each.tidy.remote() for each in handles], num_returns=len(handles), timeout=_CLOSE_SECONDS)
        for handle in handles:
            ray.kill(handle)

    def _actor(self, replica: int) -> Actor:
        if replica not in self._actors or self._actors[replica].lost:
            placement = self.placements[replica]
            self._actors[replica] = Actor(placement, self._run, self._node_locks[placement.node])
        return self._actors[replica]


class _Hosted(Model):
    def __init__(self, pool: ActorPool, number: int, model: Model, bundle: ModelBundle) -> None:
        self._pool, self._number, self._bundle = pool, number, bundle
        self.accepts, self.revision_known = model.accepts, model.revision_known
        self.identity_note = model.identity_note
        self.slots = model.slots and model.slots * len(pool.placements) * _QUEUE

    def identity(self) -> Identity:
        return self._bundle.identity

    async def reply(self, request: Request) -> Reply:
        return await self._pool.reply(self._number, self._bundle, request)

    async def close(self, *, complete: bool) -> None:
        await self._pool.close(self._number, complete=complete)


@contextmanager
def open_pool(
    address: str | None, replicas: int | None, *, use_gpus: bool, say: Callable[[str], None]
) -> Iterator[ActorPool]:
    with connected(address):
        pool = ActorPool(place_replicas(_nodes(), replicas, use_gpus=use_gpus), say)
        try:
            yield pool
        finally:
            pool.end()


def _nodes() -> list[Node]:
    nodes = [
        Node(each["NodeID"], each["NodeName"], *(int(each["Resources"].get(kind, 0)) for kind in ("CPU", "GPU")))
        for each in ray.nodes()
        if each["Alive"]
    ]
    if not nodes:
        raise RunStopped("the Ray cluster has no live node; start one")
    return sorted(nodes, key=lambda node: (node.host, node.id))
