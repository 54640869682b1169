"""The routes between the page and a review mode."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from otoscope.core.errors import OtoscopeError
from otoscope.core.span import Span, crop
from otoscope.media.container import Undecodable
from otoscope.review import guard
from otoscope.review.modes.base import Json, NoSuchItem, ReviewMode
from otoscope.review.recordings import Playable
from otoscope.review.state.form import PageInput, Time
from otoscope.review.state.listening import NotHeard
from otoscope.storage.files import from_json
from otoscope.storage.journal import Conflict
from otoscope.suites.cells import complaints

T = TypeVar("T")

_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_REFUSALS = {Conflict: (409, "conflict"), NotHeard: (403, "listen"), NoSuchItem: (404, "gone")}
_QUIET = 2.0
"""Seconds without a decision after which a finished run's outputs are rewritten."""


class _Played(PageInput):
    spans: list[tuple[Time, Time]]


class _Draft(PageInput):
    revision: int
    draft: Json | None


def make_app(mode: ReviewMode, say: Callable[[str], None]) -> web.Application:
    routes = _Routes(mode, say)
    app = web.Application(middlewares=[guard.same_origin, _explain])
    app.on_response_prepare.append(guard.add_headers)
    app.on_cleanup.append(routes.close)
    app.add_routes(
        [
            web.get("/", routes.static),
            web.get("/static/{name}", routes.static),
            web.get("/api/overview", routes.overview),
            web.get("/api/tasks/{key}", routes.task),
            web.post("/api/tasks/{key}", routes.decide),
            web.post("/api/undo", routes.undo),
            web.post("/api/drafts/{key}", routes.keep_draft),
            web.get("/api/media/{media}", routes.describe),
            web.post("/api/media/{media}", routes.played),
            web.get("/media/{media}/{track}", routes.track),
        ]
    )
    return app


@web.middleware
async def _explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as error:
        status, code, message = 400, "input", "; ".join(complaints(error))
    except OtoscopeError as error:
        (status, code), message = _REFUSALS.get(type(error), (400, "input")), str(error)
    except OSError as error:
        status, code, message = (
            507,
            "disk",
            f"a file cannot be read or written ({error.strerror}); fix that, then retry",
        )
    return web.json_response({"code": code, "message": message}, status=status)


class _Routes:
    def __init__(self, mode: ReviewMode, say: Callable[[str], None]) -> None:
        self._mode, self._say = mode, say
        # One thread takes the mode's work in order, and leaves the loop free to stream recordings.
        self._worker = ThreadPoolExecutor(1)
        self._publisher = ThreadPoolExecutor(1)
        self._due: asyncio.TimerHandle | None = None
        self._static = {each.name: each.read_bytes() for each in (files(__package__) / "static").iterdir()}

    async def close(self, app: web.Application) -> None:
        if self._due:
            self._due.cancel()
        self._worker.shutdown()
        self._publisher.shutdown(cancel_futures=True)

    async def static(self, request: web.Request) -> web.Response:
        if (name := request.match_info.get("name", "index.html")) not in self._static:
            raise web.HTTPNotFound
        return web.Response(body=self._static[name], content_type=_TYPES[name.rpartition(".")[2]], charset="utf-8")

    async def overview(self, request: web.Request) -> web.Response:
        return web.json_response(await self._work(self._mode.listed))

    async def task(self, request: web.Request) -> web.Response:
        mode, key = self._mode, request.match_info["key"]
        task, (revision, draft) = await self._work(lambda: (mode.task(key), mode.drafts.get(key)))
        return web.json_response(task | {"key": key, "revision": revision, "draft": draft})

    async def decide(self, request: web.Request) -> web.Response:
        mode, key, body = self._mode, request.match_info["key"], await self._body(request)
        revision = body.pop("revision", None)
        await self._work(lambda: mode.decide(key, body))
        await self._work(lambda: mode.drafts.discard(key, revision))
        return web.json_response(await self._changed())

    async def undo(self, request: web.Request) -> web.Response:
        await self._body(request)
        key = await self._work(self._mode.undo)
        return web.json_response(await self._changed() | {"undone": key})

    async def keep_draft(self, request: web.Request) -> web.Response:
        sent, key = _Draft.model_validate(await self._body(request)), request.match_info["key"]
        revision = await self._work(lambda: self._mode.drafts.put(key, sent.revision, sent.draft))
        return web.json_response({"revision": revision})

    async def describe(self, request: web.Request) -> web.Response:
        try:
            playable = await self._playable(request)
        except Undecodable as error:
            return web.json_response({"fault": f"the recording {error}"})
        heard = self._hear(request, [])
        return web.json_response(
            {"seconds": playable.seconds, "peaks": playable.peaks, "tracks": list(playable.tracks), "heard": heard}
        )

    async def played(self, request: web.Request) -> web.Response:
        spans = [Span(*ends) for ends in _Played.model_validate(await self._body(request)).spans]
        whole = Span(0, (await self._playable(request)).seconds)
        return web.json_response({"heard": self._hear(request, list(crop(spans, whole)))})

    async def track(self, request: web.Request) -> web.FileResponse:
        track = (await self._playable(request)).tracks.get(request.match_info["track"])
        if track is None:
            raise web.HTTPNotFound
        return web.FileResponse(track.path, headers={"Content-Type": track.content_type})

    async def _changed(self) -> Json:
        """The new overview. Once nothing has been left to do, the outputs follow each change."""
        overview = await self._work(self._mode.listed)
        if self._due:
            self._due.cancel()
        if self._due or not any(task["open"] for task in overview["tasks"]):
            self._due = asyncio.get_running_loop().call_later(_QUIET, self._publisher.submit, self._publish)
        return overview

    def _publish(self) -> None:
        try:
            self._mode.publish()
        except (OtoscopeError, OSError) as error:
            self._say(f"warning: all is saved, but the report is not up to date: {error}")

    def _hear(self, request: web.Request, spans: list[Span]) -> list[list[float]]:
        heard = self._mode.listening.report(request.match_info["media"], spans)
        return [[span.start, span.end] for span in heard]

    async def _playable(self, request: web.Request) -> Playable:
        if (media := request.match_info["media"]) not in self._mode.library:
            raise web.HTTPNotFound
        return await asyncio.to_thread(self._mode.library.open, media)

    async def _body(self, request: web.Request) -> Json:
        if request.headers.get("X-Session") != self._mode.session:
            raise NoSuchItem
        try:
            body = from_json((await request.read()).decode(), parse_constant=lambda _: None)
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise web.HTTPBadRequest(text="send a JSON object")
        return body

    async def _work(self, step: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, step)
