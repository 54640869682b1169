"""A model whose revision the user states."""

from otoscope.core.request import Reply, Request
from otoscope.models.base import Identity, Model


class StatedRevision(Model):
    def __init__(self, model: Model, revision: str) -> None:
        self._model, self._revision = model, revision
        self.accepts, self.slots, self.identity_note = model.accepts, model.slots, model.identity_note

    def identity(self) -> Identity:
        """What a function knew of its own revision stays, so that an edit of its code still makes another model."""
        own = self._model.identity()
        return own | {"revision": self._revision} | ({"code": own["revision"]} if own.get("revision") else {})

    async def reply(self, request: Request) -> Reply:
        return await self._model.reply(request)

    def require_video(self) -> None:
        self._model.require_video()

    async def close(self, *, complete: bool) -> None:
        await self._model.close(complete=complete)
