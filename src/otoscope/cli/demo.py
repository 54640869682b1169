"""`otoscope demo`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli import shared

MODEL = "whisper:openai/whisper-tiny+hf:google/flan-t5-base"
RECOGNISER = "whisper:openai/whisper-base"


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run folder.")] = Path("runs/demo"),
    model: Annotated[str, typer.Option(metavar="MODEL", help="The model to diagnose.")] = MODEL,
    asr: Annotated[str, typer.Option(metavar="MODEL", help="The recogniser of the asr condition.")] = RECOGNISER,
    base_url: shared.BaseUrl = None,
    limit: Annotated[int | None, shared.text("N", "Run only the first N items.")] = None,
    lang: shared.Lang = None,
    no_media: shared.NoMedia = None,
) -> None:
    """Diagnose a small local cascade on the starter suite that comes with Otoscope."""
    settings = dict(locals())
    from otoscope.api.run import run
    from otoscope.suites.starter import STARTER_SUITE

    typer.echo(f"The starter suite is synthetic speech with model-labelled questions: {STARTER_SUITE}", err=True)
    shared.finish(run(STARTER_SUITE, conditions="audio,oracle,asr,blind", language="en", **settings))
