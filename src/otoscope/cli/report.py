"""`otoscope report`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli import shared


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")],
    rules: shared.Rules = None,
    by: shared.By = None,
    weights: shared.Weights = None,
) -> None:
    """Score a run's stored replies again and rewrite its outputs, with no model."""
    settings = dict(locals())
    from otoscope.api.outputs import rescore

    shared.finish(rescore(**settings))
