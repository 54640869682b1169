"""Loading and checking suites."""

from pathlib import Path
from typing import Literal

from otoscope.analysis.suite_profile import profile
from otoscope.conditions.catalogue import find_procedure
from otoscope.core.errors import InputError, Problem
from otoscope.core.suite import Suite
from otoscope.pipeline.suite_checks import check_for, require_valid
from otoscope.report.progress import Progress
from otoscope.report.suite_profile import page_path, write_profile
from otoscope.storage.files import user_path
from otoscope.suites.columns import MapSpelling
from otoscope.suites.transcription import as_transcriptions, read_items


def load_suite(
    path: str | Path,
    *,
    task: Literal["transcribe"] | None = None,
    map: MapSpelling = None,
    encoding: str | None = None,
    confine: bool = False,
) -> Suite:
    """Read a suite without opening its recordings. Raises `BadFile`, which lists every fault.

    `map` names the columns of fields, as in `{"question": "Frage"}`. With `confine`, no path may leave its folder.
    `encoding` is that of text files that are not Unicode, where it should not be detected.
    With `task="transcribe"` it has an item for each recording, and `path` may be a folder of them.
    """
    suite = read_items(user_path(path), task, map=map, encoding=encoding, confine=confine)
    require_valid(suite.problems)
    return suite


def check(
    suite: str | Path | Suite,
    *,
    task: Literal["transcribe"] | None = None,
    map: MapSpelling = None,
    encoding: str | None = None,
    confine: bool = False,
    report: bool | str | Path = False,
    lang: Literal["en", "zh"] = "en",
    progress: bool = False,
) -> tuple[Problem, ...]:
    """Every fault and warning of a suite and its recordings.

    `report` also writes a page in `lang`, and JSON, of its durations and evidence: beside the suite, or where it names.
    """
    if lang not in ("en", "zh"):
        raise InputError(f"lang is '{lang}'; choose from en and zh")
    path = suite.path if isinstance(suite, Suite) else user_path(suite)
    page = page_path(path, None if report is True else user_path(report)) if report else None
    if isinstance(suite, Suite):
        found = as_transcriptions(suite) if task else suite
    else:
        found = read_items(path, task, map=map, encoding=encoding, confine=confine)
    checked = check_for(found, [find_procedure("av")], Progress(shown=progress))
    if page:
        faults = sum(not problem.warning for problem in checked.problems)
        write_profile(page, found.path.name, profile(found.items, checked.media), faults=faults, language=lang)
    return checked.problems
