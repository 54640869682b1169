"""`otoscope run`."""

from typing import Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.options import command_of
from otoscope.settings.evaluation import RunSettings


@command_of(RunSettings)
def run(
    settings: RunSettings,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count what would be sent, and send nothing.")] = False,
) -> None:
    """Ask a model a suite's questions under several conditions, and score its replies."""
    from otoscope.pipeline.display import print_traffic
    from otoscope.pipeline.runner import count_requests, run_suite
    from otoscope.report.progress import Progress
    from otoscope.sealed.run import run_sealed

    if dry_run:
        print_traffic(count_requests(settings, Progress()))
    elif isinstance(settings.suite, str):
        shared.finish(run_sealed(settings.suite, settings, Progress()))
    else:
        shared.finish(run_suite(settings, Progress()))
