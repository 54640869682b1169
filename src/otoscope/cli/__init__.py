"""The `otoscope` command. Each verb imports its work only when it runs, which keeps `--help` quick."""

import atexit
import gc
import io
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from otoscope import __version__
from otoscope.cli import build, cache, check, compare, demo, diagnose, import_, probe, report, review, run, score, serve
from otoscope.cli.command import Command
from otoscope.cli.shared import Status
from otoscope.core.errors import InputError, OtoscopeError
from otoscope.storage.cache import Cache
from otoscope.storage.files import NO_ROOM

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    demo.demo,
    run.run,
    diagnose.diagnose,
    score.score,
    check.check,
    probe.probe,
    report.report,
    compare.compare,
):
    app.command(cls=Command)(command)
app.command("import", cls=Command)(import_.import_)
app.command(cls=Command)(review.review)
app.command(cls=Command)(serve.serve)
app.add_typer(build.app, name="build")
app.add_typer(cache.app, name="cache")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"otoscope {__version__}")
        raise typer.Exit


@app.callback()
def _otoscope(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find out why a speech or audio model fails, and what would fix it."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Results live to the end, so frequent full collections would only walk them again and again.
    gc.set_threshold(2000, 10, 100)
    atexit.register(gc.freeze)
    # A scheduler's SIGTERM ends a run as tidily as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="otoscope")
    except OtoscopeError as error:
        _fail(str(error), Status.BAD_INPUT if isinstance(error, InputError) else Status.INCOMPLETE)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        if error.errno in NO_ROOM:
            _fail(
                f"{cause}. Free some space and run the same command again; stored replies are kept",
                Status.INCOMPLETE,
            )
        if isinstance(error.filename, str) and Path(error.filename).is_relative_to(Cache.default().root):
            _fail(Cache.default().write_failure(error), Status.BAD_INPUT)
        _fail(f"{cause}. Check the path and its permissions", Status.BAD_INPUT)
    except SystemExit as exit:
        # Typer turns Ctrl-C into the shell's 130.
        if exit.code == 128 + signal.SIGINT:
            _say("interrupted; the same command resumes")
            # All is stored by now, and an ordinary exit would wait for a model that is still working, or stuck.
            sys.stdout.flush()
            os._exit(Status.INCOMPLETE)
        raise


def _fail(message: str, status: Status) -> None:
    _say(message)
    sys.exit(status)


def _say(message: str) -> None:
    from otoscope.report.progress import Progress

    Progress().say(f"error: {message}")
