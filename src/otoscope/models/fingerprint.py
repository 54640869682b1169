"""Telling callables apart by their code and by all the values that it can reach."""

import copyreg
import dis
import hashlib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partialmethod, singledispatchmethod
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType

_SCALARS = (type(None), bool, int, float, complex, str, bytes)
_TRANSPARENT = {*sys.stdlib_module_names, "numpy", "otoscope", "pydantic", "pydantic_core"}
"""Packages whose objects are read as `pickle` reads them. Another's may hold gigabytes on a GPU."""
_OF_CODE = (
    *("co_code", "co_consts", "co_names", "co_varnames", "co_freevars", "co_cellvars", "co_exceptiontable"),
    *("co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_flags"),
)
"""Not its file or lines, which change whenever a notebook's cell is run again."""
_DYNAMIC_LOOKUPS = ("globals", "eval", "exec")
"""Code that calls one of these may read any global without naming it."""


@dataclass(frozen=True)
class Fingerprint:
    digest: str
    unread: tuple[str, ...]
    """What could not be read whole, such as the types of values. A change in those may leave the digest as it is."""


def fingerprint(function: object) -> Fingerprint:
    """Follows closures, defaults, bound arguments, attributes, and the globals that the user's own code names."""
    reader = _Reader()
    return Fingerprint(reader.digest(function).hex(), tuple(reader.unread))


class _Reader:
    def __init__(self) -> None:
        self.unread: dict[str, None] = {}
        self._seen: dict[int, tuple[object, bytes]] = {}
        """Holds each object, so that no other takes its `id`."""

    def digest(self, value: object) -> bytes:
        if type(value) in _SCALARS:
            text = hex(value) if type(value) is int else str(value) if type(value) is not bytes else ""
            content = value if type(value) is bytes else text.encode("utf-8", "surrogatepass")
            return _hash([type(value).__name__.encode(), b":", content])
        if id(value) not in self._seen:
            # Until it is read, it is known by its place, which ends a cycle.
            self._seen[id(value)] = value, _hash([b"cycle %d" % len(self._seen)])
            try:
                parts = [self.digest(part) for part in self._parts(value)]
            except Exception:  # noqa: BLE001 - locks, files and the user's objects refuse in ways of their own
                parts = []
                self.unread[_name(type(value))] = None
            ordered = sorted(parts) if type(value) in (set, frozenset) else parts
            self._seen[id(value)] = value, _hash([self.digest(_name(type(value))), *ordered])
        return self._seen[id(value)][1]

    def _parts(self, value: object) -> Iterable[object]:
        if isinstance(value, list | tuple | set | frozenset) and type(value).__module__ == "builtins":
            return list(value)
        if type(value) is dict or isinstance(value, MappingProxyType):
            return list(value.items())
        if isinstance(value, CodeType):
            return [getattr(value, name) for name in _OF_CODE]
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, ModuleType):
            return [value.__name__, *(() if is_library(value.__name__) else _members(value))]
        if isinstance(value, type):
            own = () if is_library(value.__module__) else (type(value), value.__bases__, *_members(value))
            return [_name(value), *own]
        return self._instance_parts(value)

    def _instance_parts(self, value: object) -> Iterable[object]:
        module, attributes = type(value).__module__, getattr(value, "__dict__", {})
        if is_library(module) and module.partition(".")[0] not in _TRANSPARENT:
            self.unread[_name(type(value))] = None
            plain = (*_SCALARS, PurePath)
            return [each for each in attributes.items() if each[0][:1] != "_" and isinstance(each[1], plain)]
        registered = copyreg.dispatch_table.get(type(value))
        reduced = registered(value) if registered else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            # Known by name alone, as a function under `functools.cache` is.
            return [getattr(value, "__module__", None), reduced, getattr(value, "__wrapped__", None)]
        parts = [list(each) if isinstance(each, Iterator) and at > 2 else each for at, each in enumerate(reduced)]
        # The user's `__getstate__` may leave out the very model.
        return parts if is_library(module) else [type(value), object.__getstate__(value), *parts]

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        yield from (function.__module__, function.__qualname__, function.__code__, vars(function))
        yield from (function.__defaults__, function.__kwdefaults__)
        for cell in function.__closure__ or ():
            try:
                yield cell.cell_contents
            except ValueError:
                yield "unbound"
        # A decorator gives its wrapper the `__module__` of what it wraps, so only the globals tell whose code it is.
        if not is_library(function.__globals__.get("__name__")):
            for name in dict.fromkeys(_names_in(function.__code__)):
                if name in function.__globals__:
                    yield name, function.__globals__[name]
                elif name in _DYNAMIC_LOOKUPS:
                    self.unread[f"call of {name}()"] = None


def _names_in(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _members(holder: type | ModuleType) -> list[tuple[str, object]]:
    return [(name, member) for name, member in list(vars(holder).items()) if _is_written(holder, name, member)]


def _is_written(holder: type | ModuleType, name: str, member: object) -> bool:
    """Whether the user wrote it. What Python and libraries keep there may differ from one process to the next."""
    if name == "__doc__":
        # A dataclass without a docstring is given its signature, which may hold addresses.
        return not str(member).startswith(f"{holder.__name__}(")
    if name.startswith("__") and name != "__pydantic_fields__":
        return callable(member) or isinstance(member, classmethod | partialmethod | singledispatchmethod | property)
    return name != "_abc_impl"


def is_library(module: str | None) -> bool:
    """Whether it is Python's own, Otoscope's or installed, and so not code that the user edits."""
    if (module or "").partition(".")[0] in _TRANSPARENT:
        return True
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    return module != "__main__" and bool(file and {"site-packages", "dist-packages"} & set(Path(file).parts))


def _name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _hash(parts: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.digest()
