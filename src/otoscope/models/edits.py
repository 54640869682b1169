"""Noticing that the user's module was edited after Python imported it, so that old code would answer under its name."""

import inspect
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

from otoscope.core.errors import InputError
from otoscope.models.fingerprint import is_library

_FIRST_SEEN: dict[str, tuple[ModuleSpec, bytes]] = {}
"""Each module's source when it first served as a model. A reload gives the module a new spec."""


def require_current(module: ModuleType | None) -> None:
    spec = getattr(module, "__spec__", None)
    # Another loader, such as pytest's, may rewrite the code.
    if not (module and spec and type(spec.loader) is SourceFileLoader) or is_library(module.__name__):
        return
    path = Path(spec.origin)
    try:
        source = path.read_bytes()
    except OSError:
        return
    seen_spec, seen = _FIRST_SEEN.get(module.__name__, (None, b""))
    if source != seen if seen_spec is spec else _bytecode_is_older(spec, path) or _functions_differ(module, source):
        # Python dates its bytecode to the second, so after a quick edit a reload could take the old code again.
        with suppress(OSError):
            Path(spec.cached).unlink()
        _FIRST_SEEN[module.__name__] = spec, seen if seen_spec is spec else b"unknown"
        raise InputError(
            f"{path} was edited after Python loaded it, so the old code would answer. "
            f"Call importlib.reload on {module.__name__}, or start Python again"
        )
    _FIRST_SEEN[module.__name__] = spec, source


def _bytecode_is_older(spec: ModuleSpec, path: Path) -> bool:
    """An import leaves bytecode that states the source's time and size, wherever it may write."""
    if sys.dont_write_bytecode or not (spec.cached and os.access(Path(spec.cached).parent, os.W_OK)):
        return False
    try:
        with Path(spec.cached).open("rb") as file:
            _, by_hash, *stated = struct.unpack("<4I", file.read(16))
    except (OSError, struct.error):
        return False
    return not by_hash and stated != [int(path.stat().st_mtime) & 0xFFFFFFFF, path.stat().st_size]


def _functions_differ(module: ModuleType, source: bytes) -> bool:
    try:
        written = list(_code_within(compile(source, "", "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return True
    # A reload leaves the functions that the file no longer has.
    names = {code.co_qualname for code in written}
    loaded = (function.__code__ for function in _functions(module))
    return any(
        code.co_filename == module.__file__ and code.co_qualname in names and code not in written for code in loaded
    )


def _code_within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _code_within(constant)


def _functions(module: ModuleType) -> Iterator[FunctionType]:
    for holder in (module, *(member for member in vars(module).values() if type(member) is type)):
        for name, member in vars(holder).items():
            if type(member) is FunctionType and member.__name__ == name:
                yield from filter(inspect.isfunction, [inspect.unwrap(member)])
