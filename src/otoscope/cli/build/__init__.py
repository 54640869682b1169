"""`otoscope build`: the verbs that make a suite, one file each."""

import typer

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Make a suite from your own recordings.")
