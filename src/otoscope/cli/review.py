"""`otoscope review`."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli import shared
from otoscope.cli.shared import text


def review(
    target: Annotated[
        Path,
        typer.Argument(
            metavar="SUITE_OR_DIR",
            help="A suite to check, a folder of recordings to write items for, or a run folder to spot-check.",
        ),
    ],
    reviewer: Annotated[
        str | None, text("NAME", "The name to save with your decisions. [default: your login name]")
    ] = None,
    baseline: Annotated[
        Path | None,
        text("DIR", "Take a human baseline: answer the items yourself, and save the results in the run folder DIR."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The number of items in a spot check. [default: 30]")
    ] = None,
    seed: Annotated[
        int | None, text("N", "The random seed for choosing the items of a spot check. [default: 0]")
    ] = None,
    conditions: Annotated[
        str | None, text("NAME,...", "The conditions to spot-check. For a human baseline, give audio or av.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=65535,
            help="The port to listen on; 0 picks any free port. [default: 8377 if it is free]",
        ),
    ] = None,
    browser: Annotated[bool, typer.Option("--open", help="Open the page in your browser.")] = False,
) -> None:
    """Review a suite or a run in your browser.

    You can write and check items, take a human baseline, or do a spot check.
    """
    from otoscope.report.progress import Progress
    from otoscope.report.terminal import printable
    from otoscope.review.launch import listen, open_mode, serve

    progress = Progress()
    names = [name.strip().lower() for name in (conditions or "").split(",") if name.strip()]

    def ready(address: str) -> None:
        typer.echo(address)
        progress.say(f"Open that address to work as {mode.reviewer}. Every decision is saved at once; Ctrl-C ends")
        if browser:
            # A browser in the terminal would not return, and the page could then not be served.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with listen(port) as listener:
        mode = open_mode(target, reviewer, baseline=baseline, sample=sample, seed=seed, conditions=names)
        serve(mode, listener, ready, progress.say)
    for line in mode.closing_words():
        typer.echo(printable(line))
    if run := mode.publish():
        shared.finish(run)
