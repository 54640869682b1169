"""`otoscope build synth`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.shared import text

_VARIANTS = "swapped_number, self_correction, decoy, overlap, mixed_accents, buried"


def synth(
    out: Annotated[Path, text("SUITE", "The .jsonl file to write, with its recordings beside it, or a folder.")],
    scripts: Annotated[Path | None, typer.Argument(help="A TOML file of scripts. [default: the templates]")] = None,
    tts: Annotated[str | None, text("NAME", "piper, or openai:MODEL for a speech endpoint. [default: piper]")] = None,
    voice: Annotated[list[str] | None, text("VOICE", "A voice for the templates, or NAME=VOICE for scripts.")] = None,
    variants: Annotated[list[str] | None, text("A,B", f"Among {_VARIANTS}. [default: all]")] = None,
    pairs: Annotated[int | None, text("N", "Counterfactual pairs of each variant. [default: 3]")] = None,
    language: Annotated[str | None, text("CODE", "The templates' language: en or zh. [default: en]")] = None,
    seed: Annotated[int | None, text("N", "Seeds the templates, small talk and noise. [default: 0]")] = None,
    codec: Annotated[str | None, text("NAME", "opus, or flac, which is lossless. [default: opus]")] = None,
    base_url: shared.BaseUrl = None,
    concurrency: shared.Concurrency = None,
    retries: shared.Retries = None,
    timeout: shared.Timeout = None,
) -> None:
    """Voice scripted dialogues as a suite with exact turns and evidence."""
    settings = dict(locals())
    from otoscope.authoring.synth.build import synthesise
    from otoscope.report.figures import count

    built = synthesise(**settings)
    typer.echo(
        f"{built.suite}: {count(built.items, 'item')}, {count(built.pairs, 'pair')}, "
        f"{count(built.recordings, 'recording')}, {built.seconds / 60:.1f} minutes"
    )
