"""`otoscope run`."""

from typing import Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.options import command_of
from otoscope.settings.batch import BatchSettings


@command_of(BatchSettings)
def run(
    settings: BatchSettings,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count the requests that would be sent, without sending any.")
    ] = False,
) -> None:
    """Run a model on a suite and score its replies."""
    from otoscope.report.progress import Progress

    if dry_run:
        from otoscope.pipeline.batch import count_batch
        from otoscope.pipeline.display import print_traffic

        print_traffic(count_batch(settings, Progress()))
    elif not settings.is_single:
        from otoscope.pipeline.batch import run_batch

        shared.finish_batch(run_batch(settings, Progress()), settings)
    elif isinstance(settings.first.suite, str):
        from otoscope.sealed.run import run_sealed

        shared.finish(run_sealed(settings.first.suite, settings.first, Progress()))
    else:
        from otoscope.pipeline.runner import run_suite

        shared.finish(run_suite(settings.first, Progress()))
