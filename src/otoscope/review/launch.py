"""From the command's arguments to a review mode, and a server for it."""

import asyncio
import errno
import gc
import getpass
import os
import re
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from aiohttp import web

from otoscope.core.errors import InputError, OtoscopeError
from otoscope.media.container import is_media
from otoscope.report.progress import Progress
from otoscope.review.modes.base import ReviewMode
from otoscope.review.modes.baseline import BaselineMode
from otoscope.review.modes.spot_check import SpotCheckMode
from otoscope.review.modes.suite import SuiteMode
from otoscope.review.server import make_app
from otoscope.review.state.baseline import CONDITIONS, Baseline
from otoscope.review.state.copy import file_of, reviewed_path, update_copy
from otoscope.review.state.spot_check import Sample
from otoscope.review.state.suite_files import SuiteFiles
from otoscope.suites.text import read_start

PORT = 8377
SAMPLE = 30


def open_mode(
    target: Path,
    reviewer: str | None = None,
    *,
    baseline: Path | None = None,
    sample: int | None = None,
    seed: int | None = None,
    conditions: Sequence[str] = (),
    progress: Progress | None = None,
) -> ReviewMode:
    name, progress = _name(reviewer), Progress() if progress is None else progress
    if _is_run(target):
        if baseline:
            raise InputError(f"{target} is a run folder; --baseline takes its questions from a suite")
        return SpotCheckMode(Sample(target, name, sample or SAMPLE, seed or 0, conditions))
    if sample is not None or seed is not None:
        raise InputError(f"--sample and --seed choose among a run's replies, and {target} is no run folder")
    source = target / "suite.jsonl" if target.is_dir() else target
    if baseline:
        if len(conditions) > 1 or not set(conditions) <= set(CONDITIONS):
            raise InputError(f"--conditions: a human baseline is taken under one of {' and '.join(CONDITIONS)}")
        return BaselineMode(Baseline(source, baseline, name, next(iter(conditions), None), progress))
    if conditions:
        raise InputError("--conditions applies to a run folder or to --baseline; remove it")
    recordings = _recordings(target) if target.is_dir() else []
    files = SuiteFiles(reviewed_path(source))
    if target.is_dir() and not (recordings or source.exists()):
        raise InputError(f"{target} holds no recordings, suite.jsonl or run; name a suite, or another folder")
    if not target.is_dir() and not files.suite.exists():
        read_start(file_of(source))
    if files.suite != source:
        update_copy(source, files, progress.say)
    return SuiteMode(files, recordings, name, progress.say)


def _name(reviewer: str | None) -> str:
    if reviewer is None:
        reviewer = "reviewer"  # A container may have no login name.
        with suppress(OSError, KeyError):
            reviewer = re.sub("[,:]", " ", getpass.getuser())[:60]
    name = " ".join((reviewer or "").split())
    if not re.fullmatch(r"[^,:]{1,60}", name) or not name.isprintable():
        raise InputError("--reviewer: give a name of 1 to 60 characters, without commas or colons")
    return name


def _is_run(folder: Path) -> bool:
    # A user's own folder of recordings may well be called "record".
    return any((folder / "record" / name).exists() for name in ("attempts.jsonl", "settings.json"))


def _recordings(folder: Path) -> list[Path]:
    """Hidden folders are passed over, and so are run folders, whose reports hold copies."""
    found = []
    for path in sorted(folder.iterdir()):
        if is_media(path):
            found.append(path)
        elif path.is_dir() and not (path.is_symlink() or path.name.startswith(".") or _is_run(path)):
            found += _recordings(path)
    return found


def listen(port: int | None) -> socket.socket:
    """On loopback only. Without `port` it is the usual one, or any if that is taken."""
    try:
        return socket.create_server(("127.0.0.1", PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return listen(0)
        raise InputError(f"--port {port or PORT} cannot be used; choose another, or 0 for any") from None


def serve(mode: ReviewMode, listener: socket.socket, ready: Callable[[str], None], say: Callable[[str], None]) -> None:
    """Until Ctrl-C, or until the terminal is closed. `ready` is called with the page's address."""

    async def until_interrupted() -> None:
        runner = web.AppRunner(make_app(mode, say), access_log=None, shutdown_timeout=1)
        await runner.setup()
        _prepare_first(mode)
        closed = asyncio.Event()
        _when_the_terminal_closes(partial(asyncio.get_running_loop().call_soon_threadsafe, closed.set))
        try:
            await web.SockSite(runner, listener).start()
            ready(f"http://127.0.0.1:{listener.getsockname()[1]}/")
            await closed.wait()
        finally:
            await runner.cleanup()

    # A run has millions of objects, and a pass of the collector over them would stall a decision.
    gc.freeze()
    with suppress(KeyboardInterrupt):
        asyncio.run(until_interrupted())


def _prepare_first(mode: ReviewMode) -> None:
    """The first recording is decoded while the reviewer opens the page, which reports any fault in it."""

    def prepare(media: str) -> None:
        with suppress(OtoscopeError, OSError):
            mode.library.open(media)

    # The overview also lists the recordings, for which a page that was left open asks before anything else.
    first = next((task for task in mode.overview()["tasks"] if task["open"]), None)
    if first and (media := mode.task(first["key"]).get("media")):
        asyncio.get_running_loop().run_in_executor(None, prepare, media)


def _when_the_terminal_closes(stop: Callable[[], object]) -> None:
    """The process lives on to write its report, also where the terminal is closed just after Ctrl-C."""

    def hang_up(*_: object) -> None:
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        with suppress(RuntimeError):  # The server has stopped already.
            stop()

    # Windows sends SIGBREAK, and allows a few seconds. Under nohup the signal stays ignored.
    number = getattr(signal, "SIGHUP" if os.name == "posix" else "SIGBREAK")
    if signal.getsignal(number) != signal.SIG_IGN:
        signal.signal(number, hang_up)
