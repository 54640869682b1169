"""`otoscope build overlap`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli.shared import Status, text


def overlap(
    suite: Annotated[Path, typer.Argument(help="The file of questions.")],
    corpora: Annotated[list[Path], typer.Argument(help="Text, JSON Lines, Parquet or WET files, or their folders.")],
    out: Annotated[Path | None, text("SUITE", "A .jsonl copy to write, with the findings as tags.")] = None,
    size: Annotated[int, typer.Option(min=2, metavar="N", help="Words or Chinese characters in an n-gram.")] = 13,
    min_share: Annotated[
        float, typer.Option(metavar="SHARE", help="Of a text's n-grams, from which it is found. With 0, any one.")
    ] = 0,
    field: Annotated[list[str] | None, text("NAME", "Read only this field of each record. [default: all]")] = None,
    format: Annotated[str | None, text("NAME", "text, lines, jsonl, parquet or wet. [default: detected]")] = None,
    jobs: Annotated[int, typer.Option(min=1, metavar="N", help="Files scanned at once, on a core each.")] = 1,
) -> None:
    """Look for a suite's transcripts and questions in corpora. The status is 1 if any is found."""
    from otoscope.authoring.overlap.check import check_overlap
    from otoscope.authoring.overlap.display import print_overlap

    result = check_overlap(
        suite, corpora, out=out, size=size, min_share=min_share, format=format, fields=field or (), jobs=jobs
    )
    print_overlap(result)
    raise typer.Exit(Status.CHECK_FAILED if result.found else Status.COMPLETE)
