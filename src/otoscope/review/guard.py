"""Keeping other sites away from a server that has no password."""

import re

from aiohttp import web
from aiohttp.typedefs import Handler

# Any port, so that the page works through an SSH tunnel.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.I)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@web.middleware
async def same_origin(request: web.Request, handler: Handler) -> web.StreamResponse:
    host = request.headers.get("Host", "")
    # A site that points its own name at 127.0.0.1 is its own origin to the browser; only this header tells.
    if not _LOOPBACK.fullmatch(host):
        raise web.HTTPForbidden(text="open this page as localhost or 127.0.0.1")
    foreign = request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}".lower()
    if foreign or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        raise web.HTTPForbidden(text="other sites are refused; paste the address into the address bar")
    # No form can send this type, and no script on another origin may without asking first.
    if request.method == "POST" and request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="send application/json")
    return await handler(request)


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
