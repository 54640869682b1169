"""The sections of a run's report. A module here adds one by defining `SECTION`.

A report of figures only (`--no-media`) shows the module's `FIGURES_ONLY` instead, and nothing of a module that has
none. Define it only as a section that quotes no question, transcript, prompt, reply or server's message.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from otoscope.report.sections.base import Section


@cache
def find_sections(*, figures_only: bool, transcribes: bool = False) -> tuple[Section, ...]:
    name = "FIGURES_ONLY" if figures_only else "SECTION"
    modules = (import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__))
    sections: list[Section] = [getattr(module, name) for module in modules if hasattr(module, name)]
    return tuple(each for each in sections if (each.for_transcripts if transcribes else each.for_answers))
