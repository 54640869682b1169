"""The settings by which Ray talks to no address but the one that the user named."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from otoscope.core.errors import InputError

NODE_OPTIONS: dict[str, Any] = {
    "include_dashboard": False,
    # With the dashboard and the statistics both off, the dashboard's process still asks three clouds' metadata
    # services. Ray has no switch for that process, but goes on without it when its port cannot be bound.
    "dashboard_port": -1,
    # On finding a TPU, Ray would ask Google's metadata service about it.
    "resources": {"TPU": 0},
}

READ_AT_IMPORT = {
    # Despite its name, this holds on every system: a node is 127.0.0.1, and no public address is probed to find out.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Under `uv run`, Ray would upload the working folder, recordings and all.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
_ENVIRONMENT = READ_AT_IMPORT | {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray would hold repeated warnings back, and print them among the results when it ends.
    "RAY_DEDUP_LOGS": "0",
}
_USED = (
    *(f"ray:{name}" for name in ("is_initialized", "shutdown", "nodes", "remote", "wait", "kill")),
    "ray:get_runtime_context",
    *(f"ray.exceptions:{name}" for name in ("RayError", "RayActorError", "RayTaskError")),
    "ray.util.scheduling_strategies:NodeAffinitySchedulingStrategy",
)
_imported_here = False


@contextmanager
def kept_private() -> Iterator[None]:
    """For the time that Ray is imported, and that a node is started or joined."""
    before = {name: os.environ[name] for name in _ENVIRONMENT if name in os.environ}
    os.environ.update(_ENVIRONMENT)
    try:
        yield
    finally:
        for name in _ENVIRONMENT:
            os.environ.pop(name, None)
        os.environ.update(before)


def import_ray() -> None:
    """To be called before any module that imports Ray is itself imported."""
    global _imported_here
    if "ray" not in sys.modules:
        with kept_private():
            import_module("ray")
        _imported_here = True
    for name in _USED:
        try:
            resolve_name(name)
        except (ImportError, AttributeError):
            raise InputError(
                f"the installed Ray has no {name.replace(':', '.')}; for a version that Otoscope works with, "
                "run pip install '.[ray]' in Otoscope's source folder"
            ) from None


def imported_privately() -> bool:
    return _imported_here or READ_AT_IMPORT.items() <= os.environ.items()
