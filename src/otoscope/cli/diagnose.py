"""`otoscope diagnose`."""

from typing import Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.options import command_of
from otoscope.settings.batch import DiagnoseBatchSettings


@command_of(DiagnoseBatchSettings)
def diagnose(
    settings: DiagnoseBatchSettings,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Show the most requests that the diagnosis could send, without sending any."),
    ] = False,
) -> None:
    """Find out why a model fails on a suite, and test a fix.

    It runs the suite, then experiments on the failed items.
    """
    from otoscope.diagnosis.diagnose import diagnose_all, most_requests
    from otoscope.pipeline.batch import Batch, count_batch, read_suites
    from otoscope.pipeline.display import print_traffic
    from otoscope.pipeline.subset import subset_of
    from otoscope.report.progress import Progress

    if dry_run:
        print_traffic(count_batch(settings, Progress()))
        items = sum(len(subset_of(suite, settings.first).items) for suite in read_suites(settings).values())
        typer.echo(("For each model: " if len(settings.models) > 1 else "") + most_requests(items))
    elif isinstance(done := diagnose_all(settings, Progress()), Batch):
        shared.finish_batch(done, settings, diagnosed=True)
    else:
        shared.finish(done)
