"""`otoscope compare`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli.shared import Status, text
from otoscope.core.errors import InputError


def compare(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR DIR...", help="Run folders, the baseline first.")],
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit with 1 if a run is worse than the first, beyond chance.")
    ] = False,
    price: Annotated[
        list[str] | None,
        text("RUN=KIND:N,...", "For a million input, output or audio tokens, or a minute: gpt=input:2.5,output:10"),
    ] = None,
    out: Annotated[Path | None, text("DIR", "Also write the comparison there, as JSON and HTML.")] = None,
    export: Annotated[str, text("md,csv,tex,svg", "With --out, also the tables and charts in these formats.")] = "",
) -> None:
    """Set runs side by side: a leaderboard, paired differences, flipped items, latency and cost."""
    from otoscope.api import compare as api
    from otoscope.pipeline.display import print_comparison
    from otoscope.report.terminal import printable

    compared = api.compare(folders, prices=dict(map(_price, price or ())), out=out, export=export)
    print_comparison(compared)
    if not fail_on_regression:
        return
    for each in compared.analysis.regressions:
        typer.echo(printable(f"Regression: {each.run} is worse than {each.against} under {each.condition}"), err=True)
    if compared.regressed:
        raise typer.Exit(Status.CHECK_FAILED)
    if unfinished := [name for name, run in compared.analysis.runs.items() if run.errors]:
        typer.echo(printable(f"The gate cannot pass while {unfinished[0]} is incomplete; resume it"), err=True)
        raise typer.Exit(Status.INCOMPLETE)
    if compared.analysis.hidden_regressions:
        typer.echo(
            "Unsure replies could hide a regression; settle them with otoscope report DIR --grader local", err=True
        )
        raise typer.Exit(Status.INCONCLUSIVE)


def _price(typed: str) -> tuple[str, dict[str, float]]:
    run, _, amounts = typed.rpartition("=")
    try:
        return run, {kind.strip(): float(amount) for kind, amount in (each.split(":") for each in amounts.split(","))}
    except ValueError:
        raise InputError(f"--price {typed}: write RUN=KIND:AMOUNT,..., such as gpt=input:2.5,output:10") from None
