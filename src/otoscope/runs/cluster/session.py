"""Starting or joining Ray, so that it talks to no address but the one that the user named."""

import logging
import re
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO, cast
from urllib.parse import urlsplit

import ray

from otoscope.core.errors import InputError
from otoscope.runs.cluster.privacy import NODE_OPTIONS, READ_AT_IMPORT, imported_privately, kept_private

_CONNECT_SECONDS = 10
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Without an address, a Ray of our own is started and ended. The caller's own connection is used and left open."""
    if ray.is_initialized():
        if address:
            raise InputError("this process is connected to Ray already; leave out --ray-address to use that cluster")
        yield
        return
    if address:
        _require_listening(address)
    if not imported_privately():
        settings = " and ".join(f"{name}={value}" for name, value in READ_AT_IMPORT.items())
        raise InputError(
            "Ray was imported before the run, so it can no longer be kept from the network; "
            f"call ray.init yourself, or set {settings} before importing it"
        )
    with redirect_stdout(cast(TextIO, _WithoutRay(sys.stdout))):
        try:
            _connect(address)
            yield
        finally:
            ray.shutdown()


def _connect(address: str | None) -> None:
    own = {} if address else NODE_OPTIONS
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        with kept_private():
            # Ray would log the dashboard's absence as an error.
            ray.init(address or "local", logging_level=logging.CRITICAL, log_to_driver=False, **own)
    except Exception as error:  # Ray raises built-in errors of many types, and bare `Exception`
        cause = " ".join(str(error.__cause__ or error).split())
        if not address:
            raise InputError(f"Ray could not start ({cause}); use --executor local, or --ray-address") from error
        raise InputError(
            f"Ray at {address} could not be joined ({cause}). "
            "Run Otoscope on one of the cluster's nodes, with the cluster's Python and Ray"
        ) from error
    finally:
        logging.getLogger("ray").setLevel(logging.ERROR)
        # Ray's own handler exits at once, where ours first writes the outputs.
        if on_sigterm is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_sigterm)


def _require_listening(address: str) -> None:
    """Ray itself would go on trying a wrong address for minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port) or "/" in address:
        raise InputError("--ray-address must be the head node's HOST:PORT, such as 10.0.0.1:6379, or auto")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except OSError:
        raise InputError(f"no Ray cluster answers at {address}; check the address and that the head is up") from None


class _WithoutRay:
    """Standard output, less the warnings that Ray's threads would print among the results."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        if not threading.current_thread().name.startswith("ray_"):
            return self._stream.write(text)
        if words := _COLOUR.sub("", text).split():
            print("ray:", " ".join(words).removeprefix("(raylet) ")[:300], file=sys.stderr)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
