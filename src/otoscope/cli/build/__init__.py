"""`otoscope build`: the verbs that make a suite, one file each."""

import typer

from otoscope.cli.build import annotate, example, overlap, questions, screen, seal, synth
from otoscope.cli.command import Command

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Make a suite from your own recordings.")
for command in (
    example.example,
    annotate.annotate,
    questions.questions,
    synth.synth,
    screen.screen,
    overlap.overlap,
    seal.seal,
):
    app.command(cls=Command)(command)
