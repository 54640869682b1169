"""`otoscope diagnose`."""

from typing import Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.options import command_of
from otoscope.settings.evaluation import DiagnoseSettings


@command_of(DiagnoseSettings)
def diagnose(
    settings: DiagnoseSettings,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say the most that it could send, and send nothing.")
    ] = False,
) -> None:
    """Run a suite, prove by experiment why each item failed, and test the fix."""
    from otoscope.diagnosis.diagnose import diagnose_suite, most_requests
    from otoscope.pipeline.display import print_traffic
    from otoscope.pipeline.runner import count_requests, load_suite
    from otoscope.pipeline.subset import subset_of
    from otoscope.report.progress import Progress

    if dry_run:
        print_traffic(count_requests(settings, Progress()))
        typer.echo(most_requests(len(subset_of(load_suite(settings), settings).items)))
    else:
        shared.finish(diagnose_suite(settings, Progress()))
