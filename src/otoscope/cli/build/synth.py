"""`otoscope build synth`."""

import shlex

import typer

from otoscope.cli.options import command_of
from otoscope.settings.authoring import SynthSettings


@command_of(SynthSettings)
def synth(settings: SynthSettings) -> None:
    """Make a suite from dialogue scripts with text-to-speech. Its transcripts and evidence times are exact."""
    from otoscope.authoring.synth.build import synthesise
    from otoscope.report.figures import count
    from otoscope.report.progress import Progress

    built = synthesise(settings, Progress())
    typer.echo(
        f"{built.suite}: {count(built.items, 'item')}, {count(built.pairs, 'pair')}, "
        f"{count(built.recordings, 'recording')}, {built.seconds / 60:.1f} minutes"
    )
    typer.echo(f"Next: {shlex.join(['otoscope', 'review', str(built.suite)])}")
