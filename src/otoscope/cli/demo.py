"""`otoscope demo`."""

import typer

from otoscope.cli import shared
from otoscope.cli.options import command_of
from otoscope.settings.evaluation import DemoSettings


@command_of(DemoSettings)
def demo(settings: DemoSettings) -> None:
    """Find out why a small local cascade fails on the pharmacy calls that come with Otoscope, and test a fix."""
    from otoscope.diagnosis.diagnose import diagnose_one
    from otoscope.report.progress import Progress
    from otoscope.suites.starter import DEMO_SUITE

    typer.echo(f"The demo's suite is synthetic speech with model-labelled questions: {DEMO_SUITE}", err=True)
    shared.finish(diagnose_one(settings.as_diagnosis(DEMO_SUITE), Progress()))
