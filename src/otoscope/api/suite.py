"""Loading and checking suites."""

from pathlib import Path
from typing import Literal

from otoscope.conditions.catalogue import find_procedure
from otoscope.core.errors import Problem
from otoscope.core.suite import Suite
from otoscope.pipeline.suite_checks import check_for, require_valid
from otoscope.report.progress import Progress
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
    progress: bool = False,
) -> tuple[Problem, ...]:
    """Every fault and warning of a suite and its recordings."""
    if isinstance(suite, Suite):
        found = as_transcriptions(suite) if task else suite
    else:
        found = read_items(user_path(suite), task, map=map, encoding=encoding, confine=confine)
    return check_for(found, [find_procedure("av")], Progress(shown=progress)).problems
