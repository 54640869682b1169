"""Comparing finished runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from otoscope.pipeline.comparison import Compared, compare_folders
from otoscope.pipeline.run import Run
from otoscope.storage.files import user_path


def compare(
    *runs: str | Path | Run | Sequence[str | Path | Run],
    prices: Mapping[str, Mapping[str, float]] | None = None,
    out: str | Path | None = None,
    export: str | Sequence[str] = (),
) -> Compared:
    """Set two or more run folders side by side; the first is the baseline. No model is called.

    `prices` holds, under a run's or a model's name, what a million `input`, `output` and `audio` tokens and a
    `minute` of audio cost. `out` is a folder for the comparison, and `export` names formats for its tables.
    """
    given = [each for run in runs for each in ([run] if isinstance(run, str | Path | Run) else run)]
    folders = list(map(user_path, given))
    return compare_folders(folders, prices or {}, None if out is None else user_path(out), export or ())
