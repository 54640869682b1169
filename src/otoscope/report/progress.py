"""Progress on standard error: a bar in a terminal, a line now and then in a log."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from otoscope.report.terminal import plain_console, printable

_LOG_EVERY = 15.0
T = TypeVar("T")


class Progress:
    def __init__(self, *, shown: bool = True) -> None:
        self._console = plain_console(stderr=True)
        self._console.quiet = not shown

    def say(self, message: str) -> None:
        self._console.print(printable(message), soft_wrap=True)

    def track(self, title: str, things: Sequence[T]) -> Iterable[T]:
        with self.stage(title, len(things)) as advance:
            for thing in things:
                yield thing
                advance(False)

    @contextmanager
    def stage(self, title: str, total: int) -> Iterator[Callable[[bool], None]]:
        """Yields the function to call after each step, with whether it failed."""
        live = self._console.is_terminal and not self._console.quiet
        columns = (
            TextColumn(title),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
        )
        bar = Bar(*columns, console=self._console, disable=not live, redirect_stdout=False)
        task = bar.add_task("", total=total)
        done, failed, logged = 0, 0, time.monotonic()

        def advance(failure: bool) -> None:
            nonlocal done, failed, logged
            done, failed = done + 1, failed + failure
            remark = f"({failed} failed)" if failed else ""
            if live:
                bar.update(task, completed=done, description=remark)
            elif done == total or time.monotonic() - logged > _LOG_EVERY:
                self.say(f"{title}: {done}/{total} {remark}".rstrip())
                logged = time.monotonic()

        if live:
            with bar:
                yield advance
        else:
            yield advance
