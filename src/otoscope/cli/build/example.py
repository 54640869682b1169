"""`otoscope build example`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def example(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write starter/, calls/ and labels.csv.")] = Path(),
) -> None:
    """Copy out the starter suite, and five calls with their labels, to try Otoscope on."""
    from otoscope.authoring.example import copy_example

    calls, folder = copy_example(out), out / "calls"
    typer.echo(f"{out / 'starter' / 'suite.jsonl'}: the starter suite, in synthetic voices and ready to run")
    typer.echo(
        f"{folder}: {len(calls)} mono phone calls in synthetic voices, with their labels in {out / 'labels.csv'}"
    )
    flags = ["--asr", "whisper:openai/whisper-base", "--diarize", "--out", str(out / "notes")]
    typer.echo(f"Next: {shlex.join(['otoscope', 'build', 'annotate', str(folder), *flags])}")
