"""Scoring a run folder again."""

from pathlib import Path
from typing import Any

from otoscope.pipeline.outputs import Run, republish
from otoscope.pipeline.settings import RescoreSettings
from otoscope.runs.folder import RunFolder


def rescore(folder: str | Path, **settings: Any) -> Run:
    """Score a run's stored replies again and rewrite its outputs, with no model, suite or media.

    `rules`, `by`, `weights`, `lang` and `no_media` are as for `run`; `export` names formats for tables and charts.
    """
    return republish(RunFolder(Path(folder)), RescoreSettings.of(settings))
