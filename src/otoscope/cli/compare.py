"""`otoscope compare`."""

import typer

from otoscope.cli.options import command_of
from otoscope.settings.comparison import CompareSettings


@command_of(CompareSettings)
def compare(settings: CompareSettings) -> None:
    """Compare runs, to choose a model or to catch a regression."""
    from otoscope.pipeline.comparison import compare_folders
    from otoscope.pipeline.display import print_comparison

    compared = compare_folders(settings)
    print_comparison(compared)
    if settings.fail_on_regression:
        raise typer.Exit(compared.status)
    if settings.gated and not compared.passed:
        typer.echo("The exit status is 0, since --fail-on-regression was not given.", err=True)
