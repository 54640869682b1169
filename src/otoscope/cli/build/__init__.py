"""`otoscope build`: the verbs that make a suite, one file each."""

import typer

from otoscope.cli.build import annotate, overlap, questions, screen, seal, synth

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Make a suite from your own recordings.")
app.command()(annotate.annotate)
app.command()(questions.questions)
app.command()(synth.synth)
app.command()(screen.screen)
app.command()(overlap.overlap)
app.command()(seal.seal)
