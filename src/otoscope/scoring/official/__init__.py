"""Our scoring rules and each benchmark's official ones. A module here adds a set by defining `RULES`."""

from importlib import import_module
from pkgutil import iter_modules

from otoscope.core.errors import InputError
from otoscope.scoring.own_rules import RULES as OWN
from otoscope.scoring.rules import Rules

__all__ = ["OWN", "Rules", "find_rules"]


def find_rules(name: str) -> Rules:
    modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
    known: dict[str, Rules] = {module.RULES.name: module.RULES for module in modules if hasattr(module, "RULES")}
    if rules := known.get(name.strip().lower()):
        return rules
    raise InputError(f"there are no rules named '{name}'; choose from {', '.join(sorted(known))}")
