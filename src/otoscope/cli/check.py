"""`otoscope check`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.shared import Status


def check(
    suite: Annotated[Path, typer.Argument(help="The file of questions.")],
    map: shared.Map = None,
    confine: shared.Confine = None,
) -> None:
    """List every problem of a suite and its recordings, with its file and row."""
    from otoscope.api import suite as api
    from otoscope.report.figures import count
    from otoscope.report.terminal import printable
    from otoscope.suites.read import read_suite

    found = read_suite(suite, map=map, confine=bool(confine))
    problems = api.check(found, progress=True)
    for problem in problems:
        typer.echo(printable(str(problem)))
    warnings = sum(problem.warning for problem in problems)
    faults = len(problems) - warnings
    typer.echo(f"{suite}: {count(len(found), 'item')} read, {count(faults, 'problem')}, {count(warnings, 'warning')}")
    raise typer.Exit(Status.CHECK_FAILED if faults else Status.COMPLETE)
