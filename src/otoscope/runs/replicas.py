"""One model behind several servers."""

import asyncio
from collections.abc import Callable, Sequence

from otoscope.core.errors import RunStopped
from otoscope.core.request import Reply, Request
from otoscope.models.base import Identity, Model
from otoscope.runs.routing import Router


class Replicas(Model):
    """`servers` are the same back end, opened at each address."""

    def __init__(self, servers: Sequence[Model], say: Callable[[str], None]) -> None:
        self._servers = servers
        self.accepts, self.revision_known = servers[0].accepts, all(each.revision_known for each in servers)
        self.slots = servers[0].slots and servers[0].slots * len(servers)
        self._router = Router(((_name(server), server) for server in servers), say)

    def identity(self) -> Identity:
        """It holds every address, in no user's order. Only the same set of servers may reuse a reply."""
        identities = [server.identity() for server in self._servers]
        joined: Identity = {}
        for name, first in identities[0].items():
            values = sorted({str(identity.get(name)) for identity in identities})
            joined[name] = " ".join(values) if len(values) > 1 else first
        return joined

    async def reply(self, request: Request) -> Reply:
        async def ask(server: Model) -> Reply:
            try:
                return await server.reply(request)
            except RunStopped as stop:
                # A replica that is set up differently is a mistake to mend, which the others must not hide.
                raise RunStopped(f"{_name(server)}: {stop}") from None

        return await self._router.send(request.affinity, ask)

    async def close(self, *, complete: bool) -> None:
        await asyncio.gather(*(server.close(complete=complete) for server in self._servers))


def _name(server: Model) -> str:
    """From the identity, whose address is free of keys."""
    address = server.identity().get("endpoint")
    return f"the replica at {address}" if address else "a replica"
