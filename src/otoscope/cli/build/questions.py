"""`otoscope build questions`."""

import typer

from otoscope.cli.options import command_of
from otoscope.cli.shared import Status
from otoscope.settings.authoring import QuestionSettings


@command_of(QuestionSettings)
def questions(settings: QuestionSettings) -> None:
    """Write a suite from annotated recordings. The exit status is 1 if a recording had to be left out."""
    from otoscope.authoring.questions.build import build_questions
    from otoscope.authoring.questions.display import print_built
    from otoscope.report.progress import Progress

    progress = Progress()
    built = build_questions(settings, progress)
    print_built(built, settings.model, settings.out, progress)
    if built.failed:
        raise typer.Exit(Status.INCOMPLETE)
    raise typer.Exit(Status.CHECK_FAILED if built.left_out or not built.merged else Status.COMPLETE)
