"""Comparing finished runs."""

import inspect
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from otoscope.pipeline.batch import Batch
from otoscope.pipeline.comparison import Compared, compare_folders
from otoscope.pipeline.run import Run
from otoscope.settings.base import takes
from otoscope.settings.comparison import CompareSettings

_compare = takes(CompareSettings)(compare_folders)


def compare(*runs: str | Path | Run | Batch | Iterable[str | Path | Run | Batch], **settings: Any) -> Compared:
    """Set two or more run folders side by side, the oldest first. No model is called.

    The keywords are the flags of `otoscope compare`. `prices` holds, under a run's or a model's name, what a million
    `input`, `output` and `audio` tokens and a `minute` of audio cost. A gate that fails raises nothing: see `passed`.
    """
    given = [each for run in runs for each in ([run] if isinstance(run, str | Path | Run | Batch) else run)]
    return _compare([each.folder if isinstance(each, Run | Batch) else each for each in given], **settings)


_runs, _keywords = (list(inspect.signature(each).parameters.values()) for each in (compare, _compare))
vars(compare)["__signature__"] = inspect.signature(compare).replace(parameters=[_runs[0], *_keywords[1:]])
