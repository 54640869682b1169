"""`otoscope build annotate`."""

import typer

from otoscope.cli.options import command_of
from otoscope.cli.shared import Status
from otoscope.settings.authoring import AnnotateSettings


@command_of(AnnotateSettings)
def annotate(settings: AnnotateSettings) -> None:
    """Transcribe recordings and label their speakers. Long recordings are cut into clips, which are rated."""
    from otoscope.authoring.annotate import build
    from otoscope.authoring.annotate.display import print_annotated
    from otoscope.report.progress import Progress

    progress = Progress()
    done = build.annotate(settings, progress)
    print_annotated(done, settings.out, progress)
    raise typer.Exit(Status.INCOMPLETE if done.failed else Status.CHECK_FAILED if done.unlabelled else Status.COMPLETE)
