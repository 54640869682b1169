"""`otoscope build overlap`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli.shared import Status, text


def overlap(
    suite: Annotated[Path, typer.Argument(help="The suite file.")],
    corpora: Annotated[
        list[Path],
        typer.Argument(help="The data to search: text, JSON Lines, Parquet or WET files, or folders of them."),
    ],
    out: Annotated[
        Path | None, text("SUITE", "Write a .jsonl copy of the suite, with the findings added as tags.")
    ] = None,
    size: Annotated[
        int, typer.Option(min=2, metavar="N", help="The length of an n-gram, in words or Chinese characters.")
    ] = 13,
    min_share: Annotated[
        float,
        typer.Option(
            metavar="SHARE",
            help="The share of a text's n-grams, from 0 to 1, that must match for it to count as found. With 0, one "
            "match is enough.",
        ),
    ] = 0,
    field: Annotated[
        list[str] | None, text("NAME", "Search only this field of each JSON Lines or Parquet record. [default: all]")
    ] = None,
    format: Annotated[
        str | None,
        text("NAME", "The format of the files to search: text, lines, jsonl, parquet or wet. [default: detected]"),
    ] = None,
    jobs: Annotated[
        int, typer.Option(min=1, metavar="N", help="The number of files to search in parallel, one per CPU core.")
    ] = 1,
) -> None:
    """Search training data for a suite's transcripts and questions. The exit status is 1 if any is found."""
    from otoscope.authoring.overlap.check import check_overlap
    from otoscope.authoring.overlap.display import print_overlap

    result = check_overlap(
        suite, corpora, out=out, size=size, min_share=min_share, format=format, fields=field or (), jobs=jobs
    )
    print_overlap(result)
    raise typer.Exit(Status.CHECK_FAILED if result.found else Status.COMPLETE)
