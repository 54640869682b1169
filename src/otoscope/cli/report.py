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
    lang: shared.Lang = None,
    no_media: shared.NoMedia = None,
    export: Annotated[
        list[str] | None, shared.text("md,csv,tex,svg", "Write the tables and charts to DIR/export/ in these formats.")
    ] = None,
) -> None:
    """Score a run's stored replies again and rewrite its outputs, with no model."""
    settings = dict(locals())
    from otoscope.api.rescore import rescore

    run = rescore(**settings)
    if export:
        typer.echo(f"Exported to {run.exports}", err=True)
    shared.finish(run)
