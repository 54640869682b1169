"""What several verbs share: the exit statuses, and how a run ends."""

from enum import IntEnum
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from otoscope.pipeline.batch import Batch
    from otoscope.pipeline.run import Run
    from otoscope.sealed.outputs import SealedRun
    from otoscope.settings.batch import BatchSettings


class Status(IntEnum):
    COMPLETE = 0
    """The work is complete."""
    CHECK_FAILED = 1
    """A check found a problem, or something had to be left out."""
    BAD_INPUT = 2
    """The input or the command line is wrong. The message says how to fix it."""
    INCOMPLETE = 3
    """Requests failed, or the run was stopped. The same command resumes it."""


def finish(run: "Run | SealedRun") -> None:
    from otoscope.pipeline.predictions import prediction_lines
    from otoscope.pipeline.run import Run
    from otoscope.report.terminal import print_summary, printable

    if not isinstance(run, Run):
        run.show()
    elif run.withholds_answers:
        typer.echo("\n".join(map(printable, prediction_lines(run))))
    else:
        print_summary(run.analysis, run.report)
    raise typer.Exit(Status.COMPLETE if run.complete else Status.INCOMPLETE)


def finish_batch(batch: "Batch", settings: "BatchSettings", *, diagnosed: bool = False) -> None:
    from otoscope.pipeline.display import print_batch

    print_batch(batch, several_suites=len(settings.suites) > 1, diagnosed=diagnosed)
    raise typer.Exit(Status.COMPLETE if batch.complete else Status.INCOMPLETE)


def text(metavar: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=help, show_default=False)  # type: ignore[no-any-return]
