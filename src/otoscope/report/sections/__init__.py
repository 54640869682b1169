"""The sections of a run's report. A module here adds one by defining `SECTION`.

A report of figures only (`--no-media`) shows the module's `FIGURES_ONLY` instead, and nothing of a module that has
none. Define it only as a section that quotes no question, transcript, prompt, reply or server's message.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from otoscope.report.sections.base import Section

_OF_TRANSCRIPTS = ("run_setup", "transcript_origins", "transcription", "usage")
"""A transcription run has these alone. The others are about right and wrong answers."""


@cache
def find_sections(*, figures_only: bool, transcribes: bool = False) -> tuple[Section, ...]:
    name = "FIGURES_ONLY" if figures_only else "SECTION"
    own = (
        _OF_TRANSCRIPTS
        if transcribes
        else [each.name for each in iter_modules(__path__) if each.name != "transcription"]
    )
    modules = (import_module(f"{__name__}.{each}") for each in own)
    return tuple(getattr(module, name) for module in modules if hasattr(module, name))
