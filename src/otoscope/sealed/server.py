"""Listening for token holders until the process is told to stop."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from otoscope.core.errors import InputError
from otoscope.runs.loop import drive
from otoscope.sealed.routes import Routes


def secure_context(certificate: Path | None, key: Path | None) -> ssl.SSLContext | None:
    if certificate is None:
        if key:
            raise InputError("--key needs --certificate; add it")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key)
    except OSError as error:
        cause = getattr(error, "reason", None) or error.strerror
        raise InputError(
            f"--certificate and --key cannot be loaded ({cause}); name PEM files that belong together"
        ) from None
    return context


def listen(routes: Routes, host: str, port: int, context: ssl.SSLContext | None, ready: Callable[[str], None]) -> None:
    """`ready` is given the address, once it answers. Returns on Ctrl-C."""
    try:
        # An empty host, as from an unset shell variable, would mean every interface.
        listener = socket.create_server(
            (host or "127.0.0.1", port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}:{port} ({error}); choose another --host or --port") from None

    async def serve() -> None:
        # Compressed bodies stay packed, and so cannot pass the cap on a request's size.
        runner = web.AppRunner(routes.application(), access_log=None, auto_decompress=False, shutdown_timeout=5)
        await runner.setup()
        try:
            site = web.SockSite(runner, listener, ssl_context=context)
            await site.start()
            ready(site.name)
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()

    with listener, suppress(KeyboardInterrupt):
        drive(serve())
