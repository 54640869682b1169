"""`otoscope build example`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def example(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write calls/ and labels.csv.")] = Path(),
) -> None:
    """Write a few synthetic calls and their labels, to try these commands on."""
    from otoscope.authoring.example import copy_example

    calls, folder = copy_example(out), out / "calls"
    typer.echo(f"{folder}: {len(calls)} mono calls in synthetic voices, with their labels in {out / 'labels.csv'}")
    flags = ["--asr", "whisper:openai/whisper-base", "--diarize", "--out", str(out / "notes")]
    typer.echo(f"Next: {shlex.join(['otoscope', 'build', 'annotate', str(folder), *flags])}")
