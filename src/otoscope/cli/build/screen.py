"""`otoscope build screen`."""

import typer

from otoscope.cli.options import command_of
from otoscope.cli.shared import Status
from otoscope.settings.authoring import ScreenSettings


@command_of(ScreenSettings)
def screen(settings: ScreenSettings) -> None:
    """Find duplicates, and items that need no listening. The exit status is 1 if an item needs repair."""
    from otoscope.authoring.screen import screening
    from otoscope.authoring.screen.display import print_screening
    from otoscope.report.progress import Progress

    found = screening.screen(settings, Progress())
    print_screening(found)
    if found.failed_calls:
        raise typer.Exit(Status.INCOMPLETE)
    raise typer.Exit(Status.CHECK_FAILED if any(found.reasons.values()) else Status.COMPLETE)
