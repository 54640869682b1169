"""`otoscope import`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli.shared import Status, text

_NAMES = (
    "air-bench-foundation, audio-multichallenge, bfcl-audio, big-bench-audio, daily-omni, evaomni, mmar, mmau, "
    "mmau-pro, mmau-test, mmsu, msu-bench, open-asr, voicebench and worldsense"
)


def import_(
    benchmark: Annotated[str, typer.Argument(help=f"The benchmark to import: one of {_NAMES}.")],
    out: Annotated[Path, text("SUITE", "The .jsonl suite file to write.")],
    folder: Annotated[
        Path | None,
        typer.Argument(help="A folder with the benchmark's files. [default: download them from Hugging Face]"),
    ] = None,
    revision: Annotated[
        str | None, text("NAME", "The commit, tag or branch to download. [default: the last one downloaded]")
    ] = None,
    mirror: Annotated[
        str | None, text("URL", "The address of a Hugging Face mirror to download from. [default: HF_ENDPOINT]")
    ] = None,
    limit: Annotated[int | None, text("N", "Import only the first N items, and only the files that they need.")] = None,
) -> None:
    """Convert a published benchmark to a suite. The exit status is 1 if an item had to be left out."""
    from otoscope.api.importing import import_benchmark
    from otoscope.report.figures import count

    done = import_benchmark(benchmark, folder, out=out, revision=revision, mirror=mirror, limit=limit)
    counts = f"{count(len(done.suite), 'item')} imported, {len(done.left_out)} left out"
    source = f"; revision {done.revision}" if done.revision else ""
    typer.echo(f"{out}: {counts}, {count(len(done.warnings), 'warning')}{source}")
    raise typer.Exit(Status.CHECK_FAILED if done.left_out else Status.COMPLETE)
