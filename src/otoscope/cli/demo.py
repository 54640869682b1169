"""`otoscope demo`."""

import typer

from otoscope.cli import shared
from otoscope.cli.options import command_of
from otoscope.settings.evaluation import DemoSettings


@command_of(DemoSettings)
def demo(settings: DemoSettings) -> None:
    """Diagnose a small local cascade on the starter suite that comes with Otoscope."""
    from otoscope.pipeline.runner import run_suite
    from otoscope.report.progress import Progress
    from otoscope.suites.starter import STARTER_SUITE

    typer.echo(f"The starter suite is synthetic speech with model-labelled questions: {STARTER_SUITE}", err=True)
    shared.finish(run_suite(settings.as_run(STARTER_SUITE), Progress()))
