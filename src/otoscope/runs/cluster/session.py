"""Starting or joining Ray, so that it talks to no address but the one that the user named."""

import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
from ray._private import node, ray_constants, worker

from otoscope.core.errors import InputError

PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this holds on every system: a node is 127.0.0.1, and no public address is probed to find out.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
_CONNECT_SECONDS = 10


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
    with patch.object(worker, "print_to_stdstream", _print_to_stderr):
        try:
            _connect(address)
            yield
        finally:
            ray.shutdown()


@contextmanager
def kept_private() -> Iterator[None]:
    """For the time that a node is started or joined."""
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, PRIVATE))
        # Ray read its environment when it was imported.
        stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
        # Under `uv run`, Ray would upload the working folder, recordings and all.
        stack.enter_context(patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False, create=True))
        # With the dashboard and the statistics both off, this process still asks three clouds' metadata services.
        stack.enter_context(patch.object(node.Node, "start_api_server", lambda *_, **__: None))
        yield


def _connect(address: str | None) -> None:
    # On finding a TPU, Ray would ask Google's metadata service about it.
    own: dict[str, Any] = {} if address else {"include_dashboard": False, "resources": {"TPU": 0}}
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        with kept_private():
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **own)
    except Exception as error:  # Ray raises built-in errors of many types, and bare `Exception`
        cause = " ".join(str(error.__cause__ or error).split())
        if not address:
            raise InputError(f"Ray could not start ({cause}); use --executor local, or --ray-address") from error
        raise InputError(
            f"Ray at {address} could not be joined ({cause}). "
            "Run Otoscope on one of the cluster's nodes, with the cluster's Python and Ray"
        ) from error
    finally:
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


def _print_to_stderr(data: dict[str, Any], *_: object, **__: object) -> None:
    """Ray would print its warnings among the results."""
    for line in data["lines"]:
        print("ray:", " ".join(line.split())[:300], file=sys.stderr)
