"""The `Ask` of a run: each distinct request is sent once, and its reply stored as it arrives."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass

from otoscope.core.errors import CallFailed, NeedsAudio, RunStopped, TooLong
from otoscope.core.manifest import Reuse
from otoscope.core.request import Reply, Request, Role
from otoscope.core.transcript import Turn
from otoscope.models.base import Identity, Model
from otoscope.runs.formats.replies import request_key
from otoscope.runs.retry import Caller
from otoscope.runs.same_model import SameModel
from otoscope.runs.store import Kept, Store
from otoscope.storage.files import digest_of


@dataclass
class Traffic:
    """Distinct requests, by where their replies came from."""

    sent: int = 0
    from_folder: int = 0
    from_cache: int = 0
    audio_seconds: float = 0
    """In those that were sent."""

    def __add__(self, other: "Traffic") -> "Traffic":
        return Traffic(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class _Route:
    """Where the requests of one role go."""

    caller: Caller
    identity: Identity
    store: Store
    same_model: SameModel

    def require_accepted(self, request: Request) -> None:
        """A back end that reads only `parts` would flatten a dialogue and drop the tools, and nobody would know."""
        accepts, name = self.caller.model.accepts, self.identity.get("model", "the model")
        if request.is_dialogue and not accepts.takes_dialogue:
            raise CallFailed(f"{name} takes one user message, and this is a dialogue; choose another model")
        if request.tools and not accepts.takes_tools:
            raise CallFailed(f"{name} takes no tools; choose another model")


class Dispatcher:
    def __init__(self, *, concurrency: int, retries: int, transcripts: dict[str, Reply] | None = None) -> None:
        """`transcripts` are shared by one command's runs, even where the recogniser's revision is unknown."""
        self._transcripts = transcripts
        self.traffic: dict[Role, Traffic] = {}
        self.empty = 0
        """The replies that came empty."""
        self._cached_at: dict[Role, list[str]] = defaultdict(list)
        self._concurrency, self._retries = concurrency, retries
        self._routes: dict[Role, _Route] = {}
        self._callers: dict[int, Caller] = {}
        self._watches: dict[tuple[str, Store], SameModel] = {}
        self._stopped: RunStopped | None = None
        # Failures stay here too: a recording that cannot be transcribed is tried once, not for each question.
        self._asked: dict[str, asyncio.Task[Reply]] = {}

    def add(self, models: Mapping[Role, Model], store: Store) -> None:
        """A model that fills several roles has one limit on its requests in flight."""
        for role, model in models.items():
            caller = self._callers.setdefault(
                id(model), Caller(model, concurrency=self._concurrency, retries=self._retries)
            )
            identity = model.identity()
            watch = SameModel(
                str(identity.get("model", "the model")),
                store,
                revision_known=model.revision_known,
                always_samples=not model.accepts.takes_temperature,
            )
            watch = self._watches.setdefault((digest_of(identity), store), watch)
            self._routes[role] = _Route(caller, identity, store, watch)
            self.traffic[role] = Traffic()

    @property
    def models(self) -> list[Model]:
        return [caller.model for caller in self._callers.values()]

    @property
    def asked_again(self) -> int:
        """The calls that compared a model with its stored replies."""
        return sum(watch.asked_again for watch in self._watches.values())

    def called(self, roles: Iterable[Role]) -> bool:
        """Whether any of their models has been called, with whatever result."""
        return any(self._routes[role].caller.called for role in roles)

    def reused(self, roles: Iterable[Role]) -> Reuse | None:
        """Their replies that came from the cache, now or when the folder was last run."""
        times = [time for role in roles for time in self._cached_at[role]]
        return Reuse(len(times), min(times), max(times)) if times else None

    def key(self, request: Request) -> str:
        return request_key(self._routes[request.role].identity, request)

    async def __call__(self, request: Request) -> Reply:
        key = self.key(request)
        if key not in self._asked:
            self._asked[key] = asyncio.create_task(self._obtain(key, request))
        return await asyncio.shield(self._asked[key])

    async def stored(self, request: Request) -> Reply:
        """An `Ask` that has only the journal. What it finds there is what the model is later compared with."""
        route, key = self._routes[request.role], self.key(request)
        if not (kept := route.store.own(key, request)):
            raise CallFailed("it has not been answered yet")
        route.same_model.expect(key, request, kept)
        return kept.reply

    def keep_overflow(self, request: Request, error: TooLong) -> None:
        self._routes[request.role].store.keep_overflow(self.key(request), error)

    async def cancel(self) -> None:
        """Give up the requests that are still in flight. A later round that needs one sends it again."""
        for task in self._asked.values():
            task.cancel()
        await asyncio.gather(*(watch.cancel() for watch in self._watches.values()))
        await asyncio.gather(*self._asked.values(), return_exceptions=True)
        self._asked = {key: task for key, task in self._asked.items() if not task.cancelled()}

    async def _obtain(self, key: str, request: Request) -> Reply:
        route = self._routes[request.role]
        route.require_accepted(request)
        try:
            kept = await self._from_folder(key, request) or await self._from_outside(key, request)
        except RunStopped as stop:
            self._stopped = self._stopped or stop
            raise
        self.empty += kept.reply.is_empty
        if kept.cached_at:
            self._cached_at[request.role].append(kept.cached_at)
        return kept.reply

    async def _from_folder(self, key: str, request: Request) -> Kept | None:
        route = self._routes[request.role]
        if kept := route.store.own(key, request):
            if route.same_model.spans_series:
                await route.same_model.confirm(route.caller.call_in_turn)
            route.same_model.require_same_version(kept.reply)
            self.traffic[request.role].from_folder += 1
        return kept

    async def _from_outside(self, key: str, request: Request) -> Kept:
        route, traffic = self._routes[request.role], self.traffic[request.role]
        shares = route.caller.model.revision_known
        transcripts = self._transcripts if request.role in (Role.RECOGNISER, Role.CASCADE_RECOGNISER) else None
        series = await route.same_model.confirm(route.caller.call_in_turn)
        async with route.caller.throttle.slot():
            if self._stopped:
                raise self._stopped
            # Looked up this late so that what a concurrent run has just stored is found.
            cached = route.store.shared(key, request) if shares else None
            if transcripts and key in transcripts:
                cached = cached or Kept(transcripts[key], series=series)
            kept = cached or Kept(await self._send(key, request), series=series)
            route.same_model.require_same_version(kept.reply)
            route.store.keep(key, request, kept, share=shares and not cached)
        if cached:
            traffic.from_cache += 1
        else:
            if transcripts is not None and not kept.reply.is_empty:
                transcripts[key] = kept.reply
            traffic.sent += 1
            traffic.audio_seconds += sum(audio.seconds for audio in request.audio)
        return kept

    async def _send(self, key: str, request: Request) -> Reply:
        try:
            return await self._routes[request.role].caller.call(request)
        except NeedsAudio as error:
            if request.role is not Role.READER or request.audio or request.video:
                raise
            raise CallFailed(f"{error}; {NeedsAudio.REMEDY}") from None


class DryRunDispatcher(Dispatcher):
    """Counts what a run would send, and sends nothing. Its stores must be read-only."""

    async def _send(self, key: str, request: Request) -> Reply:
        # Unlike any other reply, so that the requests built on it count as new too.
        # It cites an interval, so that the requests that mask a citation are counted.
        return Reply(f"{key[:12]}\nAudio: 00:00-00:01\nVideo: 00:00-00:01", turns=(Turn(key[:12]),))
