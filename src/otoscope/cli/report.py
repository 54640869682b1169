"""`otoscope report`."""

import typer

from otoscope.cli import shared
from otoscope.cli.options import command_of
from otoscope.settings.evaluation import RescoreSettings


@command_of(RescoreSettings)
def report(settings: RescoreSettings) -> None:
    """Score a run's stored replies again and rewrite its report. The model is not asked again."""
    from otoscope.pipeline.outputs import republish

    run = republish(settings)
    if "export" in settings.given:
        typer.echo(f"Exported to {run.exports}", err=True)
    shared.finish(run)
