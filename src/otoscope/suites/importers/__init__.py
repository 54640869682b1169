"""Benchmarks as their authors release them. A module here adds one by defining `IMPORTER`."""

from importlib import import_module
from pkgutil import iter_modules

from otoscope.core.errors import InputError
from otoscope.suites.importers.base import Importer


def find_importer(name: str) -> Importer:
    modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
    known: dict[str, Importer] = {each.IMPORTER.name: each.IMPORTER for each in modules if hasattr(each, "IMPORTER")}
    if importer := known.get(name.strip().lower()):
        return importer
    raise InputError(f"there is no benchmark named '{name}'; choose from {', '.join(sorted(known))}")
