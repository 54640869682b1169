"""`otoscope check`."""

import typer

from otoscope.cli.options import command_of
from otoscope.cli.shared import Status
from otoscope.settings.evaluation import CheckSettings


@command_of(CheckSettings)
def check(settings: CheckSettings) -> None:
    """Check a suite and its recordings for problems. Each is listed with its file and row."""
    from otoscope.api import suite as api
    from otoscope.report.figures import count
    from otoscope.report.suite_profile import json_path, page_path
    from otoscope.report.terminal import printable
    from otoscope.report.transcripts import transcript_lines
    from otoscope.suites.transcription import read_items

    page = page_path(settings.suite, settings.page) if settings.report else None
    found = read_items(
        settings.suite, settings.task, map=settings.map, encoding=settings.encoding, confine=settings.confine
    )
    for path, reading in found.encodings.items():
        typer.echo(printable(f"{path}: {reading}; if that is garbled, name the encoding with --encoding"))
    problems = api.check(found, report=page or False, lang=settings.lang, progress=True)
    for line in [*transcript_lines(found), *map(str, problems)]:
        typer.echo(printable(line))
    warnings = sum(problem.warning for problem in problems)
    faults = len(problems) - warnings
    counts = f"{count(len(found), 'item')} read, {count(faults, 'problem')}, {count(warnings, 'warning')}"
    typer.echo(f"{settings.suite}: {counts}")
    if page:
        typer.echo(printable(f"Report: {page}, with its figures in {json_path(page)}"))
    raise typer.Exit(Status.CHECK_FAILED if faults else Status.COMPLETE)
